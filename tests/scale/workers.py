"""Starts Dask as the docs do, on loopback and without dashboards. The benchmarks use this too."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_PATIENCE_SECONDS = 90


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dask_cluster(workers):
    """Yields the scheduler's address and the workers' processes, each with one thread."""
    from distributed import Client

    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())

        def start(*words):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *_LOOPBACK],
                cwd=_ROOT,
                env=os.environ | {"NUMBA_NUM_THREADS": "1", "DASK_TEMPORARY_DIRECTORY": scratch},
                stderr=subprocess.DEVNULL,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        processes = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        with Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=_PATIENCE_SECONDS)
        yield address, processes
