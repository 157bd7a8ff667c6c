"""A document as files: the page, its Markdown twin, the figures and the tables."""

import html
import json
import re

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape

from pipeline.base.text import counted, listed, printable
from pipeline.render import palette
from pipeline.render.document import PAGE_ROWS, Document, Heading, Widget
from pipeline.render.table_text import to_csv

MARKDOWN_ROWS = 25

_FIXED_ANCHORS = ("findings", "contents", "data")


def files(report: Document) -> dict[str, bytes]:
    """Every file of the report, with the two that link to the others last."""
    made = {f"tables/{name}.csv": to_csv(rows) for name, rows in report.downloads.items()}
    for block in (*report.opening, *report.blocks):
        made |= {f"figures/{name}": content for name, content in block.figures.items()}
        for name, data in block.data.items():
            made[name] = f"receiveData({json.dumps(name)}, {json.dumps(data)});\n".encode()
    widgets = {
        block.kind: type(block).__module__.rpartition(".")[0]
        for block in (*report.opening, *report.blocks)
        if isinstance(block, Widget)
    }
    templates = _templates(list(widgets.values()))
    values = {"report": report, "anchors": _anchors(report), "widgets": list(widgets)}
    for name in ("README.md", "index.html"):
        made[name] = templates.get_template(name).render(values).encode()
    return made


def _anchors(report: Document) -> dict[Heading, str]:
    anchors, taken = {}, {*_FIXED_ANCHORS, *report.downloads}
    for block in (*report.opening, *report.blocks):
        if isinstance(block, Heading):
            anchor = slug = "-".join(re.findall(r"[a-z0-9]+", block.text.lower())) or "section"
            number = 1
            while anchor in taken:
                number += 1
                anchor = f"{slug}-{number}"
            taken.add(anchor)
            anchors[block] = anchor
    return anchors


def _templates(packages: list[str]) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(each) for each in ("pipeline.render", *packages)]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "counted": counted,
        "listed": listed,
        "md": _markdown,
        "printable": printable,
    }
    templates.globals |= {
        "palette": palette,
        "PAGE_ROWS": PAGE_ROWS,
        "MARKDOWN_ROWS": MARKDOWN_ROWS,
    }
    return templates


def _markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    active = r"[\\`*\[\]|$~#@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=www)\."
    return re.sub(active, r"\\\g<0>", html.escape(printable(text), quote=False))
