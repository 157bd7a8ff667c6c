"""The options of the commands that span the subjects."""

from dataclasses import KW_ONLY
from typing import Annotated

from pipeline.base import defaults
from pipeline.base.options import Data, Force, Help, JobOptions, Jobs, Options, Scheduler, Texts
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers
from pipeline.graph.options import Radius, WithDistances
from pipeline.hanoi.options import Definition, GraphExportOptions, PuzzleOptions
from pipeline.life.options import Effort, RunExportOptions


class FolderOptions(Options):
    """The option of every command that reads a data folder."""

    _: KW_ONLY
    data: Data = defaults.DATA


class AnalyzeOptions(JobOptions):
    """The options of `analyze`."""

    _: KW_ONLY
    only: Annotated[str | None, Help("Leave the other subject alone.", "hanoi|life")] = None
    n: Annotated[
        Numbers | None, Help("Measure only the graphs with these numbers of discs.", "RANGE")
    ] = None
    radius: Radius = False
    diameter: Annotated[bool, Help("Whether to compute each graph's diameter.")] = True
    distances: WithDistances = False
    census: Annotated[bool, Help("Whether to find each run's fate, objects and heat.")] = True
    per_step: Annotated[
        bool, Help("Measure the extent, entropy, activity and damage of each run at each step too.")
    ] = False
    run: Annotated[
        str | None, Help("Measure only the runs whose ids match or start like this.", "GLOB")
    ] = None
    effort: Effort = 1


class SequenceOptions(PuzzleOptions):
    """The options of `sequence`."""

    quantity: Annotated[
        str,
        Help(
            "A column such as length, optimal_solutions, eccentricity, diameter or wiener_index.",
            "QUANTITY",
            argument=True,
        ),
    ]
    _: KW_ONLY
    puzzle: Annotated[
        Definition | None,
        Help(
            "A Hanoi puzzle of your own, as a YAML file; or the name or .py file of a puzzle that "
            "was explored.",
            "FILE|NAME",
            "Or a mapping with the keys of such a YAML file.",
        ),
    ] = None
    from_peg: Annotated[
        int | None, Help("The peg on which the tower starts; by default 1.", "PEG")
    ] = None
    to_peg: Annotated[
        int | None, Help("The peg to which it is carried; by default the last.", "PEG")
    ] = None
    bfile: Annotated[PathLike | None, Help("Write the terms as an OEIS b-file too.", "FILE")] = None
    data: Data = defaults.DATA


class ReportOptions(FolderOptions):
    """The options of `report`."""

    _: KW_ONLY
    out: Annotated[
        PathLike,
        Help("The report's folder. Only files that an earlier report wrote are replaced.", "DIR"),
    ] = defaults.REPORT


class StudyOptions(ReportOptions):
    """The options of `study`."""

    file: Annotated[
        PathLike | None,
        Help(
            f"The study; by default {defaults.STUDY}. Paths in it start from its folder.",
            "FILE",
            argument=True,
        ),
    ] = None
    _: KW_ONLY
    stage: Annotated[str | None, Help("Run only this stage of dvc.yaml.", "NAME")] = None
    init: Annotated[
        PathLike | None,
        Help("Run nothing, but start a study in this folder, or update its dvc.yaml.", "DIR"),
    ] = None
    jobs: Jobs = None
    scheduler: Scheduler = None
    force: Force = False


class ShowOptions(FolderOptions):
    """The options of `show`."""

    table: Annotated[
        str | None, Help("A table whose rows to give, as in hanoi_metrics.", "TABLE", argument=True)
    ] = None
    _: KW_ONLY
    where: Annotated[str | None, Help("A SQL condition on the table's columns.", "SQL")] = None
    limit: Annotated[int | None, Help("The most rows to give.", "N")] = None
    columns: Annotated[Texts | None, Help("Give only these columns, in this order.", "A,B")] = None


class ExportOptions(GraphExportOptions, RunExportOptions, FolderOptions):
    """The options of `export`."""

    out: Annotated[
        PathLike,
        Help(
            "The file, whose ending names the format: .graphml .gexf .dot .csv .g6 .d6 .svg .png "
            "or .pdf for a graph; .gif for a solution; .rle .mc .cells .txt .npy .npz .parquet "
            ".png or .gif for a run. With -, a run's boards are printed.",
            "FILE",
        ),
    ]


class RemoveOptions(FolderOptions):
    """The options of `remove`."""

    glob: Annotated[
        str,
        Help(
            "It matches the names that `pipeline show` lists, and the ids of runs. A variant's "
            "name matches all its graphs and searches, and a unique prefix names a run.",
            "GLOB",
            argument=True,
        ),
    ]
    _: KW_ONLY
    dry_run: Annotated[bool, Help("Only list what would go.")] = False
