"""Move lists in any of the ways that people, programs and models write them.

From the bottom up: `line` reads one line, as `worded`, `bracketed` or `bare`; `move_list` reads
lines in the light of their neighbours; `naming` decides which peg and disc each name means; `lists`
joins passages into lists; and `answers` picks the list to judge. docs/checking.md has examples.
"""
