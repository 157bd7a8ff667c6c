"""The parts of one search on a loopback cluster."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import contents, wait_for

import pipeline
from pipeline.hanoi.search import from_tower

distributed = pytest.importorskip("distributed")

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "worker_dashboard_address": "127.0.0.1:0",
    "protocol": "tcp",
}


def local_cluster():
    """Its workers are threads of this process, and so see what a test has patched."""
    return distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **LOOPBACK)


@pytest.mark.slow
def test_workers_come_and_go_and_a_new_scheduler_goes_on(monkeypatch, caplog):
    puzzle, done_by, search_part = (
        {"n": 13, "pegs": 4, "variant": "star"},
        [],
        from_tower.search_part,
    )

    def noting_the_worker(job):
        done_by.append(distributed.get_worker().name)
        return search_part(job)

    def start(cluster):
        options = {"memory": "1.5MB", "scheduler": cluster.scheduler_address, "data": "shared"}
        return background.submit(pipeline.search, **puzzle, **options)

    monkeypatch.setattr(from_tower, "search_part", noting_the_worker)
    monkeypatch.setattr("pipeline.base.checkpoint._SECONDS_BETWEEN_SAVES", 0)
    with ThreadPoolExecutor(1) as background:
        with local_cluster() as cluster:
            job = start(cluster)
            wait_for(lambda: len(set(done_by)) == 2 or job.done())
            cluster.scale(1)
            wait_for(lambda: len(done_by) > 30 or job.done())
            cluster.scale(3)
            wait_for(lambda: len(set(done_by)) > 2 or job.done())
        with pytest.raises(OSError, match="the same command goes on"):
            job.result(timeout=120)
        assert not any(Path("shared/hanoi_searches").glob("star*"))
        caplog.set_level("INFO", "pipeline")
        with local_cluster() as cluster:
            assert start(cluster).result(timeout=300).written
    assert "going on with star-p4-n13-from1" in caplog.text
    pipeline.search(**puzzle, data="alone")
    assert contents("shared") == contents("alone")
