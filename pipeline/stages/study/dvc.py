"""What DVC needs to run any study with one dvc.yaml.

That file can name neither a section that may be absent, nor an entry's input files, nor an
installed package. So its first stage writes a *plan* for each of the others, which holds hashes of
the stage's calls, of their input files and of our code. A stage depends on its plan alone.
"""

import os
import shlex
import subprocess
import time
from collections.abc import Iterable, Sequence
from contextlib import chdir
from pathlib import Path

from pipeline.base.errors import PipelineError
from pipeline.base.files import SIDECAR, files_under
from pipeline.base.progress import notices
from pipeline.base.text import display_name
from pipeline.base.yaml_file import YamlFile, read_yaml
from pipeline.stages.study.entries import Entry, read_entries
from pipeline.stages.study.notes import code_digest, read_note
from pipeline.stages.study.sections.declarations import Stage
from pipeline.stages.study.setup import has_current_outputs
from pipeline.store.folder import Store
from pipeline.store.ownership import is_owned
from pipeline.store.schema import Record


def plan(entries: Sequence[Entry]) -> Record:
    """If a call may read files that we cannot know, no two plans are alike, so its stage runs."""
    if all(entry.is_self_contained for entry in entries):
        return _calls(entries)
    return _calls(entries) | {"planned_at": time.time_ns()}


def _calls(entries: Sequence[Entry]) -> Record:
    return {"code": code_digest(), "calls": [[entry.name, entry.digest] for entry in entries]}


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


def require_planned(store: Store, stage: Stage, entries: Sequence[Entry]) -> None:
    """Otherwise DVC would remember the new tables as those of the old plan."""
    if "DVC_STAGE" not in os.environ:
        return
    planned = read_note(store, "plan", stage)
    planned.pop("planned_at", None)
    if planned not in (_calls(entries), {}):
        raise PipelineError("the study has changed since it was planned; run all of `dvc repro`")


def require_current_stages() -> None:
    """With the dvc.yaml of an earlier release, DVC would delete each output before its stage."""
    if os.environ.get("DVC_STAGE") == "plan" and not has_current_outputs(Path("dvc.yaml")):
        raise PipelineError(
            "dvc.yaml is from an earlier release; run `pipeline study --init .`, which keeps your "
            "own stages"
        )


def require_tracked_inputs(file: YamlFile, entries: Sequence[Entry]) -> None:
    """Refuse an experiment whose commit would lack one of its inputs.

    With `--temp` or `--queue` it runs in a copy that lacks that file already, so the entries are
    read again where the experiment was started.
    """
    if "DVC_EXP_BASELINE_REV" not in os.environ:
        return
    here = Path.cwd()
    top = next((each for each in (here, *here.parents) if (each / ".dvc").is_dir()), here)
    origin = Path(os.environ.get("DVC_ROOT", top)).resolve()
    with chdir(origin / here.relative_to(top)):
        for entry in entries if origin == top else read_entries(file):
            inside = [path for path in entry.inputs() if path.resolve().is_relative_to(origin)]
            if lost := _untracked(inside):
                name = shlex.quote(display_name(lost[0]))
                raise PipelineError(
                    entry.place(
                        f"neither git nor DVC tracks {name}, so the experiment would lack it; run "
                        f"`git add --force {name}` or `dvc add {name}`"
                    )
                )


def _untracked(paths: Sequence[Path]) -> list[Path]:
    listing = subprocess.run(["git", "ls-files", "-z"], capture_output=True, check=False).stdout
    in_git = {Path(os.fsdecode(name)).resolve() for name in listing.split(b"\0")}

    def is_tracked(file: Path) -> bool:
        places = (file.absolute(), *file.absolute().parents)
        sidecars = (Path(f"{place}{SIDECAR}") for place in places)
        return file.resolve() in in_git or any(map(Path.is_file, sidecars)) or is_owned(file)

    files = (file for path in paths for file in (files_under(path)[0] if path.is_dir() else [path]))
    return [file for file in files if not is_tracked(file)]
