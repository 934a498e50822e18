"""The workers of a night or a corpus: this machine's cores, or a Dask cluster."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

from firmware.errors import BoxError

MOST_LOCAL_WORKERS = 8  # each may take 2 GB


@contextmanager
def started_pool(dask: str | None) -> Iterator[Executor]:
    """A job is a function and its data, so a cluster needs no shared disk."""
    if not dask:
        count = min(len(os.sched_getaffinity(0)), MOST_LOCAL_WORKERS)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _end_with_parent)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client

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
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
