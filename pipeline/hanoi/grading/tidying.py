"""Taking markup and the numbers of steps off a line."""

import re

_NUMBERING = re.compile(
    r"[\s>•·+|-]*(?:(?:move|step|turn)\s*(?:no\.?\s*)?#?\s*(\d{1,9})\s*(?:[.):|–—]|-\s|$)"
    r"|step\s*(\d{1,9})\s|[(\[#]?(\d{1,9})(?:\.\d+)*\s*(?:[.):\]|]+|-\s(?=move))(?!\d)(?=.*\w\W*\w))"
)
_LATER_NUMBER = re.compile(r"(?:(?<=[,;.])|(?<=\b\w)) (\d{1,9})[.)] (?=\w)")
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\(?:long)?(?:rightarrow|to|mapsto)\b|\\xrightarrow|&rarr;|-*&gt;", " -> "),
        (r"\\(?:text\w*|math\w+)\{([^{}]*)\}", r" \1 "),
        (r"\\(?:boxed|left|right|quad|[,;! \\()]|(?=[\[\]]))|\x1b\[[\d;]*m", " "),
        (r"</?[a-z_]+>|[*`$\"'“”\u2018’&✓✔✅\ufe0f]|(?<!\w)_+|_+(?!\w)", " "),
        (r"(?<![-=])[-=–—]*>+|[→⇒⟶➔➜➡⮕↦]", " -> "),
    ]
]


def tidy(text: str) -> str:
    """Lower-case text without Markdown, LaTeX and quotes, and with one spelling of an arrow."""
    text = re.sub(r"(?<=[A-Z0-9])(?=Move )", ". ", text).lower()  # A program forgot its newlines.
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return re.sub(r"[^\S\n\t]+", " ", text)


def numbering(line: str) -> tuple[int | None, str]:
    """The number before a step, as in `3.` or `Step 3:`, and the rest without its numbers."""
    found = _NUMBERING.match(line)
    if not found:
        return None, line
    step, start = int(found[1] or found[2] or found[3]), found.end()
    parts: list[str] = []
    for later in _LATER_NUMBER.finditer(line, start):
        if int(later[1]) == step + len(parts) + 1:
            parts.append(line[start : later.start()])
            start = later.end()
    return step, ", ".join([*parts, line[start:]])
