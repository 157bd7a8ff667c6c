"""What this machine can hold, and the refusal of work that cannot fit."""

import math
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.base.errors import PipelineError
from pipeline.base.text import in_bytes

_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
_ALWAYS_FITS = 32 << 20  # Asking the system costs more than small work does.


@dataclass(frozen=True)
class Estimate:
    """The size of some work before it starts."""

    memory_bytes: int
    disk_bytes: int
    rows: int
    seconds: float | None = None  # Where a trial tells.

    @classmethod
    def of_all(cls, jobs: Iterable["Estimate"]) -> "Estimate":
        """Jobs need their memory only while they run, so the largest stands for all."""
        jobs = list(jobs)
        timed = [job.seconds for job in jobs if job.seconds is not None]
        return cls(
            max((job.memory_bytes for job in jobs), default=0),
            sum(job.disk_bytes for job in jobs),
            sum(job.rows for job in jobs),
            sum(timed) if timed else None,
        )


def require_memory(size: int, what: str, advice: str) -> None:
    """Refuse `what` unless `size` more bytes are free. Allocation alone would not tell."""
    if size > _ALWAYS_FITS and size > (free := free_memory()):
        raise PipelineError(
            f"{what} needs about {in_bytes(size)} of memory and {in_bytes(free)} is free; {advice}"
        ).because("too-large")


def require_disk(size: int, folder: Path, what: str, advice: str) -> None:
    """Refuse `what` unless `size` bytes fit on the disk of `folder`, which need not exist yet."""
    folder = folder.absolute()
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    if size > free:
        raise PipelineError(
            f"{what} needs about {in_bytes(size)} of disk and {in_bytes(free)} is free; {advice}"
        )


def how_many_fit(size: int) -> int:
    """How many jobs of this size memory can hold at once; at least one."""
    return max(1, free_memory() // size) if size > _ALWAYS_FITS else sys.maxsize


def free_memory() -> int:
    """Bytes that this process can still take: the least that machine, cgroup and ulimit allow."""
    import psutil

    free = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    caps = _cgroup_settings("", "memory.max") + _cgroup_settings("memory", "memory.limit_in_bytes")
    free += [int(words[0]) - used.rss for words in caps]
    if sys.platform == "linux":
        import resource

        for kind, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)):
            if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                free.append(cap - taken)
    return max(0, min(free))


def cgroup_cores() -> int:
    """The container's CPU quota in whole cores; huge when there is none."""
    quotas = _cgroup_settings("", "cpu.max")
    quotas += _cgroup_settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return math.ceil(min((int(quota) / int(period) for quota, period in quotas), default=1 << 20))


def _cgroup_settings(controller: str, *files: str) -> list[list[str]]:
    """The words of a numeric setting, in this process's cgroup and in each one above it.

    Version 1 has a tree for each controller. Version 2 has one tree, whose controller is "".
    """
    own = Path()
    with suppress(OSError, ValueError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
    found = []
    for group in (own, *own.parents):
        with suppress(OSError):
            texts = [(_CGROUP / controller / group / file).read_text() for file in files]
            found.append(" ".join(texts).split())
    return [words for words in found if words and words[0].isdigit()]
