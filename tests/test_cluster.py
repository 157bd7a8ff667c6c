import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import assert_refused, contents, wait_for

import pipeline

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """A client of a real scheduler, and the processes of its two workers by name."""
    with ExitStack() as stack:

        def start(*words):
            line = [
                sys.executable,
                "-m",
                "dask",
                *words,
                *LOOPBACK,
                "--scheduler-file",
                "scheduler.json",
            ]
            process = stack.enter_context(subprocess.Popen(line, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = {
            name: start("worker", "--name", name, "--nthreads", "1", "--no-nanny") for name in "ab"
        }
        client = stack.enter_context(
            distributed.Client(scheduler_file="scheduler.json", timeout=120)
        )
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def all_stages(data, **options):
    pipeline.generate("1..4", pegs=4, data=data, **options)
    pipeline.search("1..5", count=True, data=data, **options)
    pipeline.simulate(soup="8x8", seeds="1..1100", steps=20, data=data, **options)
    pipeline.analyze(radius=True, data=data, **options)


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(cluster):
    client, workers = cluster
    address, large = client.scheduler.address, {"n": 13, "variant": "classic"}
    all_stages("shared", scheduler=address)
    with ThreadPoolExecutor(1) as background:
        job = background.submit(pipeline.generate, data="shared", scheduler=address, **large)
        wait_for(
            lambda: any(client.processing().values()) and any(Path("shared/.tmp").glob("*/*.part"))
        )
        [busy] = [worker for worker, tasks in client.processing().items() if tasks]
        workers[client.scheduler_info()["workers"][busy]["name"]].kill()
        assert job.result(timeout=300).written == ["classic-p3-n13"]
    assert len(client.nthreads()) == 1
    all_stages("local")
    pipeline.generate(data="local", **large)
    assert contents("shared") == contents("local")


def test_unfit_workers_are_caught_before_work_starts(cluster, cli):
    client, _ = cluster
    line, one = f"generate --n 2 --scheduler {client.scheduler.address}", [min(client.nthreads())]
    client.run(exec, "import os; os.access = lambda *_: False", workers=one)
    assert_refused(cli(line), one[0], "cannot see")
    client.run(exec, "import pipeline; pipeline.__version__ = '0.0.1'", workers=one)
    assert_refused(cli(line), one[0], "0.0.1")
    assert pipeline.read("hanoi_edges").is_empty()
