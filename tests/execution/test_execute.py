"""What happens between commands that run at the same time, and to jobs that coordinate."""

from dataclasses import dataclass
from functools import partial

import pytest
from conftest import assert_refused

import pipeline
from pipeline.base.limits import Estimate
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.execution.jobs import Job, Output
from pipeline.hanoi.stages import analyze
from pipeline.hanoi.tables.searches import HANOI_SEARCHES, SEARCHES
from pipeline.registry import DataFolder

NAME = "classic-p3-n02-from1"


@dataclass
class Coordinating(Job):
    during: object
    checkpoint = HANOI_SEARCHES, NAME
    coordinates = True

    def estimate(self):
        return Estimate(0, 0, 0)

    def is_done(self, view):
        return False

    def run(self, context):
        context.checkpoint.mkdir(exist_ok=True)
        self.during()
        squares = context.workers.as_finished(partial(pow, number, 2) for number in range(9))
        yield Output([], value=sum(squares))


def run(job):
    values = []
    plan = Plan("test", SEARCHES.tables, [job], "testing", "")
    execute(plan, Settings(DataFolder("data/local")), lambda output: values.append(output.value))
    return values


def test_a_running_job_locks_nobody_out_but_keeps_its_checkpoint(cli):
    def meanwhile():
        assert cli("generate --n 1").code == cli("remove cyclic").code == 0
        assert pipeline.show().unfinished == [NAME]
        assert_refused(cli("remove", NAME), "another command")

    assert run(Coordinating(meanwhile)) == [204]
    assert pipeline.show().unfinished == []


def test_a_checkpoint_outlives_a_fault_until_it_is_removed(cli):
    with pytest.raises(ZeroDivisionError):
        run(Coordinating(lambda: 1 / 0))
    assert f"Unfinished: {NAME}" in cli("show").out
    assert pipeline.remove("classic").unfinished == [NAME]
    assert pipeline.show().unfinished == []


def test_an_analysis_of_what_was_removed_meanwhile_is_not_stored(cli, monkeypatch):
    pipeline.generate(2, variant="cyclic")
    hints_for = analyze.hints_for

    def removing(*arguments):
        pipeline.remove("cyclic")
        return hints_for(*arguments)

    monkeypatch.setattr(analyze, "hints_for", removing)
    assert "changed cyclic-p3-n02 meanwhile" in cli("analyze").err
    assert pipeline.verify().problems == []
