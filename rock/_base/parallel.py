"""Runs tasks on all cores.

Kernels release the interpreter lock and run on plain threads, because numba's own parallel
loops abort the process when two browser tabs enter them at once.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numba

from rock._base.progress import report, watch_progress

Task = TypeVar("Task")
Result = TypeVar("Result")

_REPORT_SECONDS = 0.1
_worker = threading.local()


def thread_count() -> int:
    """How many tasks may run at once here: NUMBA_NUM_THREADS, or one inside another task."""
    return 1 if vars(_worker).get("busy") else numba.config.NUMBA_NUM_THREADS


def blocks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run_tasks(
    work: Callable[[Task], Result], tasks: Sequence[Task], stage: str, *, threads: int | None = None
) -> list[Result]:
    """Every task's result, in the order of the tasks."""
    return list(stream_tasks(work, tasks, stage, threads=threads, ahead=len(tasks)))


def run_briefly(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """As `run_tasks`, for a millisecond of work: threads that are at hand help this one, if they are free."""
    if len(tasks) == 1 or thread_count() == 1:
        return [*map(work, tasks)]
    # They start at the last task, and this thread at the first.
    offered = [_helpers(os.getpid()).submit(work, task) for task in tasks[:0:-1]][::-1]
    results = [work(tasks[0])]
    for task, future in zip(tasks[1:], offered, strict=True):
        results.append(work(task) if future.cancel() else future.result())
    return results


@cache
def _helpers(_process: int) -> ThreadPoolExecutor:
    """A forked process needs its own, as it inherits no threads."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS - 1)


def stream_tasks(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    stage: str,
    *,
    threads: int | None = None,
    ahead: int = 8,
) -> Iterator[Result]:
    """Yield results in task order, keeping about `ahead` of them waiting.

    Progress is reported from the calling thread. If that is interrupted, waiting tasks are
    dropped and running ones stop at their next `report`.
    """
    threads = min(threads or len(tasks), thread_count(), len(tasks))
    if threads <= 1:
        for done, task in enumerate(tasks):
            report(stage, done / len(tasks))
            yield work(task)
        return

    stopped = threading.Event()

    def stop_if_asked(_stage: str, _share: float) -> None:
        if stopped.is_set():
            raise CancelledError

    def work_in_thread(task: Task) -> Result:
        _worker.busy = True
        with watch_progress(stop_if_asked):
            return work(task)

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for done in range(len(tasks)):
            for task in tasks[done + len(pending) : done + threads + ahead]:
                pending.append(pool.submit(work_in_thread, task))
            report(stage, done / len(tasks))
            while not wait([pending[0]], timeout=_REPORT_SECONDS).done:
                report(stage, done / len(tasks))
            yield pending.popleft().result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
