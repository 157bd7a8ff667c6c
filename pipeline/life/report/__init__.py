"""Life in words and pictures. `section.py` is the way in."""
