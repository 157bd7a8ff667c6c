"""Folders that `dvc repro` owns. It deletes whatever else it finds there, so we keep out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.base.errors import PipelineError


def refuse_if_owned(targets: Iterable[Path], advice: str) -> None:
    """Refuse to write in a DVC stage's output, unless DVC itself is running us."""
    if "DVC_STAGE" in os.environ:
        return
    places = {place for path in targets for place in (path.resolve(), *path.resolve().parents)}
    for folder in sorted(places):
        for output in _outputs(folder):
            if output in places:
                raise PipelineError(
                    f"{output} belongs to `dvc repro`, which would delete what you put there; "
                    f"{advice}"
                )


def _outputs(folder: Path) -> Iterator[Path]:
    """Outputs declared in a folder. The lock file has those whose names hold parameters."""
    for file in (folder / "dvc.yaml", folder / "dvc.lock"):
        if not os.path.isfile(file):  # noqa: PTH113  (Path.is_file raises without permission)
            continue
        import yaml

        try:
            loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
            for stage in yaml.load(file.read_bytes(), loader)["stages"].values():
                for entry in stage.get("outs", []):
                    name = entry if isinstance(entry, str) else entry.get("path", next(iter(entry)))
                    yield (folder / name).resolve()
        except (OSError, yaml.YAMLError, LookupError, TypeError, AttributeError):
            continue  # DVC cannot run such a file either.
