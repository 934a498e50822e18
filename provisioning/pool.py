"""The workers of a night or a corpus: this machine's cores, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from firmware.errors import BoxError

MOST_LOCAL_WORKERS = 8  # each may take 2 GB
WORKER_DIED = "A worker died, and may have run out of memory. Run this again: it goes on from here."


@contextmanager
def started_pool(dask: str | None) -> Iterator[Executor]:
    """A job is a function and its data, so a cluster needs no shared disk. Either kind may raise BrokenExecutor."""
    try:
        with _cluster(dask) if dask else _cores() as pool:
            yield pool
    except _SchedulerLostError as error:
        raise BoxError(f"The Dask scheduler at {dask} was lost. Run this again: it goes on from here.") from error
    except BrokenExecutor as error:
        raise BoxError(WORKER_DIED) from error


@contextmanager
def _cores() -> Iterator[Executor]:
    count = min(len(os.sched_getaffinity(0)), MOST_LOCAL_WORKERS)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _end_with_parent)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client

        client = Client(address, timeout=20)  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise BoxError("A cluster needs Dask. Install captionbox with its 'dask' extra.") from error
    except (OSError, ValueError) as error:
        raise BoxError(f"No Dask scheduler answers at {address}. Check its address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise BoxError(f"The Dask cluster at {address} has no workers. Start some.") from error
        yield _DaskExecutor(client)


class _SchedulerLostError(BrokenExecutor):
    pass


class _DaskExecutor(Executor):
    """Dask's own gives a dead worker or a lost scheduler as one job's error, after which a night would go on."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)

    def submit(self, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        from distributed import KilledWorker

        def relay(done: Future[Any]) -> None:
            if done.cancelled():
                outcome.set_exception(_SchedulerLostError())
            elif error := done.exception():
                outcome.set_exception(BrokenExecutor(error) if isinstance(error, KilledWorker) else error)
            else:
                outcome.set_result(done.result())

        if self._client.status != "running":  # while it tries to connect again, Dask would take the job
            raise _SchedulerLostError
        outcome = Future[Any]()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # past 10 MB, which is five minutes of sound
            self._executor.submit(job, *args, **kwargs).add_done_callback(relay)
        return outcome


def _end_with_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would only make it take the next job

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
