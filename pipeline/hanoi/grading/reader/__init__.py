"""The reader of moves, in any of the ways that people, programs and models write them.

`answers` cuts out the answer, and `lines` reads each line by `notations` or `tables`. `lists` joins
the lines, and `naming` decides what their names mean.
"""
