"""Which steps of a run get a row of counts."""

import re
from dataclasses import dataclass

import numpy as np

from pipeline.base.arguments import option
from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.limits import require_memory


def parse_step_choice(given: str, name: str, words: tuple[str, ...]) -> str:
    """The value of the option `name`: one of its words, or `every:K`."""
    text = given.strip().lower()
    if text not in words and not re.fullmatch(r"every:[1-9][0-9]{0,17}", text):
        raise PipelineError(
            f"{option(name)} takes {', '.join(words)} or every:K, not {excerpt(given)}"
        )
    return "all" if text == "every:1" else text


@dataclass(frozen=True)
class Counts:
    """A value of the option `counts`.

    >>> Counts.parse("log").steps(250).tolist()
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 200, 250]
    """

    text: str

    @classmethod
    def parse(cls, given: str) -> "Counts":
        return cls(parse_step_choice(given, "counts", ("all", "log", "last")))

    @property
    def stride(self) -> int | None:
        """The distance between the steps, if that is fixed."""
        if self.text.startswith("every:"):
            return int(self.text.removeprefix("every:"))
        return 1 if self.text == "all" else None

    def steps(self, last: int) -> Ints:
        """Those of a run of `last` steps: always the first and the last."""
        if self.text == "last":  # A batch of soups asks for this twice a run.
            return np.array([0, last] if last else [0])
        rows = self.rows(last)
        way_out = f"ask for fewer {option('steps')}, or use {option('counts', 'log')}"
        require_memory(32 * rows, f"counting {rows:,} steps", way_out)
        before = self._before(last)
        if isinstance(before, range):
            return np.append(np.arange(rows - 1) * before.step, last)
        return np.array([*before, last])

    def rows(self, last: int) -> int:
        """How many they are."""
        return len(self._before(last)) + 1

    def _before(self, last: int) -> range | list[int]:
        if self.text != "log":
            return range(0, last, self.stride or max(last, 1))
        round_steps = [digit * 10**zeros for zeros in range(19) for digit in range(1, 10)]
        return [step for step in [0, *round_steps] if step < last]


ALL = Counts("all")
