"""What a run ends as: its fate, its objects and its heat. `fates.py` is the way in.

An *object* is a part of a group of ash that cannot be split further: a bi-block is one group and
two objects.
"""
