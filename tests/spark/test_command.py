"""The command in a process of its own, on this machine and on a cluster."""

import json
import os
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

from benchmarks.spark_cluster import standalone_cluster
from fofgraph.graph.ranking import Ranking
from fofgraph.readers import read
from tests.support.cli import SAMPLE, finish, start
from tests.support.environment import require_java
from tests.support.spark import local_rows, parts_in

LAST_SHUFFLE = 4  # from 0, which is the census


def suggest_all(follows, out, *options):
    require_java()
    return start("suggest-all", "--engine", "spark", "--from", follows, "-o", out, *options, cwd=out.parent)


def event_log_in(folder):
    folder.mkdir()
    settings = {"enabled": "true", "dir": folder.as_uri(), "compress": "false", "rolling.enabled": "false"}
    return {f"spark.eventLog.{name}": value for name, value in settings.items()}


def events_in(folder, name):
    lines = (line for log in folder.glob("[!.]*") for line in log.read_bytes().splitlines())
    return [event for event in map(json.loads, lines) if event["Event"] == f"SparkListener{name}"]


def put_java_behind_a_shim(folder, monkeypatch):
    """As SDKMAN, asdf and macOS do: the folder above `java` is no Java's home."""
    folder.mkdir()
    (folder / "java").write_text(f'#!/bin/sh\nexec "{require_java()}/bin/java" "$@"\n')
    (folder / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.delenv("JAVA_HOME", raising=False)


def test_a_local_run_is_quiet_private_and_leaves_only_its_output(tmp_path, monkeypatch):
    settings = event_log_in(tmp_path / "events") | {
        "spark.master": "local[1]",
        "spark.io.compression.codec": "lz4",
    }
    (tmp_path / "spark-defaults.conf").write_text(
        "".join(f"{key} {value}\n" for key, value in settings.items())
    )
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    put_java_behind_a_shim(tmp_path / "shims", monkeypatch)
    process, family, addresses = suggest_all(SAMPLE, tmp_path / "out"), set(), set()
    while process.poll() is None:
        with suppress(psutil.Error):
            family |= set(children := psutil.Process(process.pid).children(recursive=True))
            sockets = [each for child in children for each in child.net_connections()]
            addresses |= {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
        time.sleep(0.2)

    assert finish(process) == (0, "", f"Wrote the suggestions to {tmp_path / 'out'}.\n")
    assert_frame_equal(parts_in(tmp_path / "out"), local_rows(read(SAMPLE).graph, Ranking()))
    assert {address.removeprefix("::ffff:") for address in addresses} == {"127.0.0.1"}
    used = events_in(tmp_path / "events", "EnvironmentUpdate")[0]["Spark Properties"]
    assert used.items() >= (settings | {"spark.authenticate": "true", "spark.ui.enabled": "false"}).items()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "events",
        "out",
        "shims",
        "spark-defaults.conf",
    ]
    assert not still_running(family)


def still_running(processes):
    return [each for each in psutil.wait_procs(processes, 2)[1] if each.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (("--engine", "spark", "--show", "age"), "does not take --show"),
        (("--engine", "spark", "--task-memory", "8"), "--task-memory takes a size"),
        (("--task-memory", "8GB"), "go with --engine spark"),
    ],
)
def test_wrong_usage(cli, tmp_path, options, says):
    assert says in cli.error("suggest-all", "--from", SAMPLE, "-o", tmp_path / "out", *options, code=2)


def test_an_unreachable_master_is_one_sentence(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{deaf.getsockname()[1]}"
        code, out, err = finish(suggest_all(SAMPLE, tmp_path / "out", "--master", master))
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert f"No Spark master answers at {master}" in err


def first_to_rank(cluster, process):
    """The executor that first writes a slice's rows, by when it holds output of each earlier shuffle."""
    while process.poll() is None:
        for executor in cluster.executors():
            # A process that is just starting or ending shows no environment.
            with suppress(psutil.Error, OSError, KeyError):
                folders = executor.environ()["SPARK_EXECUTOR_DIRS"].split(os.pathsep)
                if any(any(Path(folder).glob(f"*/*/shuffle_{LAST_SHUFFLE}_*.index")) for folder in folders):
                    return executor
        time.sleep(0.01)
    pytest.fail(f"No executor got a slice: {finish(process)}")


def test_two_workers_give_the_same_rows_when_an_executor_is_killed(tmp_path, monkeypatch):
    require_java()
    (follows := tmp_path / "follows").mkdir()
    for part, pairs in enumerate(np.random.default_rng(1).integers(5000, size=(4, 30_000, 2))):
        pl.DataFrame(pairs, ["source", "target"]).select(
            ("u" + pl.all().cast(pl.String)).name.keep()
        ).write_parquet(follows / f"{part}.parquet")

    with standalone_cluster(tmp_path / "cluster", event_log_in(events := tmp_path / "events")) as cluster:
        for name, value in cluster.environment.items():
            monkeypatch.setenv(name, value)
        with suggest_all(
            follows, tmp_path / "out", "--master", cluster.url, "--task-memory", "1MB"
        ) as process:
            doomed = first_to_rank(cluster, process)
            family = [
                each for worker in cluster.workers for each in (worker, *worker.children(recursive=True))
            ]
            doomed.kill()
            outcome = finish(process)

    assert outcome.code == 0, outcome
    assert_frame_equal(parts_in(tmp_path / "out"), local_rows(read(follows).graph, Ranking()))
    tasks = events_in(events, "TaskEnd")
    # Which of these Spark reports depends on what the executor held at that moment. Each means work done again.
    reasons = {task["Task End Reason"]["Reason"] for task in tasks}
    assert reasons & {"ExecutorLostFailure", "FetchFailed", "Resubmitted"}
    assert len({task["Task Info"]["Executor ID"] for task in tasks}) >= 2
    assert not still_running(family)


def test_an_interrupted_run_leaves_nothing(tmp_path):
    with suggest_all(SAMPLE, tmp_path / "out") as process:
        while process.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.02)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert finish(process) == (130, "", "")
    assert not list(tmp_path.iterdir())
    assert not still_running(family)
