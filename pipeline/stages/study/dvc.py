"""What DVC needs to run any study with one dvc.yaml.

That file can name neither a section that may be absent, nor an entry's input files, nor an
installed package. So its first stage writes a *plan* for each of the others, which holds the
stage's calls and the digests of their inputs and of our code. A stage depends on its plan alone.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from jinja2 import Template

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.files import digest_of, files_under
from pipeline.base.progress import notices
from pipeline.base.text import display_name, listed
from pipeline.base.yaml_file import read_yaml
from pipeline.stages.study.entries import Entry
from pipeline.stages.study.sections import SECTIONS, STAGES
from pipeline.store.schema import Record

_PACKAGE = Path(__file__).parents[2]
_TEMPLATES = Path(__file__).with_name("templates")
_STARTING_FILES = {
    "params.yaml": "params.yaml",
    "inputs/glider.rle": "glider.rle",
    ".gitignore": "gitignore",
    ".dvcignore": "dvcignore",
    ".dvc/config": "config",
    ".dvc/.gitignore": "dvc-gitignore",
    ".dvc/plots/by_entry.json": "by_entry.json",
}


def plan(entries: Sequence[Entry]) -> Record:
    return {
        "code": _code_digest(),
        "calls": [[entry.name, entry.options] for entry in entries],
        "inputs": {str(path): digest_of(path) for entry in entries for path in entry.inputs()},
    }


def warn_of_unwatched(entries: Iterable[Entry]) -> None:
    """Name the inputs whose change would not make DVC plan again."""
    if os.environ.get("DVC_STAGE") != "plan":
        return
    planning = read_yaml("dvc.yaml").data["stages"]["plan"]
    if planning.get("always_changed"):
        return
    watched = [Path(name).resolve() for name in planning.get("deps", [])]
    for entry in entries:
        for path in entry.inputs():
            if not any(map(path.resolve().is_relative_to, watched)):
                notices.warning(
                    entry.place(
                        f"DVC does not watch {display_name(path)}; move it into data/patterns, "
                        "or run `dvc repro --force --single-item plan` first whenever it changes"
                    )
                )


def dvc_yaml(watched: Sequence[str] = ()) -> str:
    """The plan is made again when one of `watched` changes; with none, at every `dvc repro`."""
    template: Template = Template(
        (_TEMPLATES / "dvc.yaml.jinja").read_text("utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return template.render(stages=STAGES, sections=SECTIONS, watched=watched)


def start_study(folder: Path) -> list[Path]:
    """Write the files of a small study, and give them. A file that is there already stays."""
    if os.path.lexists(folder / "dvc.yaml"):
        raise PipelineError(
            f"{display_name(folder / 'dvc.yaml')} exists; give {option('init')} another folder"
        )
    texts = {to: (_TEMPLATES / name).read_text("utf-8") for to, name in _STARTING_FILES.items()}
    if kept := [name for name in texts if os.path.lexists(folder / name)]:
        notices.info(f"kept your own {listed(kept)}")
    texts = {name: text for name, text in texts.items() if name not in kept}
    texts["dvc.yaml"] = dvc_yaml()
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    _put_under_git(folder.resolve())
    return [folder / name for name in texts]


def _put_under_git(folder: Path) -> None:
    if any((each / ".git").exists() for each in (folder, *folder.parents)):
        return
    if git := shutil.which("git"):
        subprocess.run([git, "init", "--quiet", folder], capture_output=True, check=False)
    if not (folder / ".git").exists():
        notices.warning("DVC needs git: install it, and run `git init` in the study's folder")


@cache
def _code_digest() -> str:
    files, _ = files_under(_PACKAGE)
    return digest_of(_PACKAGE, [file for file in files if "__pycache__" not in file.parts])
