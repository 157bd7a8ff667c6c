"""The reader of moves, as people, programs and models write them. It starts in `answers`."""
