"""Real Dask clusters, on loopback alone."""

import signal
import socket

import psutil
import pytest
from distributed import Client, LocalCluster

from maze_test import MazeTestError, OptionError, load_task
from maze_test.datasets import _dask, write_dataset
from tests.datasets.running import started, wait_until
from tests.datasets.toy import files_in

pytestmark = pytest.mark.slow
TASK = load_task("pacman-path")


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        # A scheduler serves its health over HTTP even without a dashboard.
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )


def test_a_cluster_gives_the_same_files_though_a_worker_is_killed_and_stops_quietly(tmp_path):
    settings = {"n": 3000, "split": "train", "shard_size": 150}
    flags = ["--task=pacman-path", "-n3000", "--split=train", "--shard-size=150"]
    write_dataset(TASK, tmp_path / "alone", workers=1, **settings)
    folder = tmp_path / "cluster"
    with local_cluster(2) as cluster, Client(cluster) as client:
        victim = psutil.Process(next(iter(cluster.workers.values())).pid)
        address = cluster.scheduler_address
        with started("dataset", *flags, "--scheduler", address, "-o", folder) as command:
            wait_until(lambda: any(folder.glob("*.parquet")) or command.poll() is not None)
            victim.kill()
            assert not (folder / "README.md").exists()
            assert command.wait(100) == 0, command.stderr.read()
        assert files_in(folder) == files_in(tmp_path / "alone")

        endless = ["-n10000000", "--shard-size=1000", "--scheduler", address, "-o", tmp_path / "z"]
        with started("dataset", *endless) as command:
            wait_until(lambda: len([*tmp_path.glob("z/*.parquet")]) > 1)
            command.send_signal(signal.SIGINT)
            assert command.communicate(timeout=60)[1].splitlines()[1:] == ["maze-test: interrupted"]

        write_dataset(TASK, tmp_path / "a.jsonl", 50, executor=client.get_executor())
        write_dataset(TASK, tmp_path / "b.jsonl", 50, workers=1)
        assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "b.jsonl").read_bytes()

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_dask, "VERSION", "0.0.0")
            with pytest.raises(MazeTestError, match=r"install 0\.0\.0 there"):
                write_dataset(TASK, tmp_path / "c.jsonl", 5, scheduler=address)


def test_an_empty_cluster_is_waited_for_and_then_given_up(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(_dask, "_MOST_SECONDS_WITHOUT_WORKERS", 0)
    monkeypatch.setattr(_dask, "_SECONDS_BETWEEN_COUNTS", 0.1)
    with local_cluster(0) as cluster, pytest.raises(MazeTestError, match="still has no workers"):
        write_dataset(TASK, tmp_path / "a.jsonl", 5, scheduler=cluster.scheduler_address)
    assert "waiting for one" in caplog.text


def test_a_lost_scheduler_is_one_line(tmp_path):
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        with started("dataset", "--scheduler", address, "-o", tmp_path / "a.jsonl") as command:
            wait_until(lambda: cluster.scheduler.tasks or command.poll() is not None)
            cluster.close()
            messages = command.communicate(timeout=100)[1].splitlines()
    assert command.returncode == 1
    assert messages[-1] == f"maze-test: lost the Dask scheduler at {address}"
    assert not any("Traceback" in line for line in messages)
    assert not any(tmp_path.iterdir())


def test_no_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(_dask, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"

        def refusal(address):
            with pytest.raises(OptionError, match="cannot reach a Dask scheduler") as failure:
                write_dataset(TASK, tmp_path / "a", 5, scheduler=address)
            return str(failure.value)

        refusal(address)
        assert "foo" in refusal(address.replace("tcp", "foo"))
        assert "invalid literal" in refusal(address + "x")
        ours.listen()
        assert "dashboard" in refusal(address)
    assert not (tmp_path / "a").exists()
