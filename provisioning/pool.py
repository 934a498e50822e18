"""The workers of a night or a corpus: this machine's cores, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager

from firmware.errors import BoxError

MOST_LOCAL_WORKERS = 8  # each may take 2 GB
WORKER_DIED = "A worker died, and may have run out of memory. Run this again: it goes on from here."


@contextmanager
def started_pool(dask: str | None) -> Iterator[Executor]:
    """A job is a function and its data, so a cluster needs no shared disk."""
    if not dask:
        count = min(len(os.sched_getaffinity(0)), MOST_LOCAL_WORKERS)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _end_with_parent)
        try:
            yield pool
        except BrokenExecutor as error:
            raise BoxError(WORKER_DIED) from error
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client, KilledWorker

        client = Client(dask, timeout=20)  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise BoxError("A cluster needs Dask. Install captionbox with its 'dask' extra.") from error
    except (OSError, ValueError) as error:
        raise BoxError(f"No Dask scheduler answers at {dask}. Check its address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise BoxError(f"The Dask cluster at {dask} has no workers. Start some.") from error
        try:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        except KilledWorker as error:
            raise BoxError(WORKER_DIED) from error
        except CancelledError as error:
            raise BoxError(f"The Dask scheduler at {dask} was lost. Run this again: it goes on from here.") from error


def _end_with_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would only make it take the next job

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
