# The rainbow tower: the discs have three colours in turn.
colours: 3
