"""A figure as a PDF that a journal accepts, with the same bytes on every render."""

import io

import matplotlib
from matplotlib.figure import Figure

from pipeline.base.progress import stop_if_cancelled

_TRUETYPE = 42  # Publishers refuse matplotlib's default, Type 3 fonts.


def render_pdf(figure: Figure) -> bytes:
    stop_if_cancelled()
    file = io.BytesIO()
    unstamped = dict.fromkeys(["CreationDate", "Creator", "Producer"])
    with matplotlib.rc_context({"pdf.fonttype": _TRUETYPE}):
        figure.savefig(file, format="pdf", metadata=unstamped)
    return file.getvalue()
