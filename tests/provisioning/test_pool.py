"""A cluster must fail as this machine's cores do, since a night takes any other error for one step's own."""

from concurrent.futures import BrokenExecutor
from types import SimpleNamespace

import pytest
from distributed import KilledWorker, LocalCluster

from firmware.errors import BoxError
from provisioning.pool import started_pool
from tests.helpers import wait_until


@pytest.fixture
def cluster():
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as started:
        yield started


def test_a_large_job_is_sent_with_no_warning_and_its_own_error_comes_back(cluster, recwarn):
    with started_pool(cluster.scheduler_address) as workers:
        assert workers.submit(len, bytes(11_000_000)).result(30) == 11_000_000
        assert isinstance(workers.submit(int, "one").exception(30), ValueError)
    assert not [each for each in recwarn if "large graph" in str(each.message)]


def test_a_job_that_kills_its_workers_breaks_the_pool(cluster):
    def killing():
        raise KilledWorker("job", SimpleNamespace(address="a worker"), 3)

    with started_pool(cluster.scheduler_address) as workers:
        error = workers.submit(killing).exception(30)
    assert isinstance(error, BrokenExecutor)
    with pytest.raises(BoxError, match="worker died"), started_pool(cluster.scheduler_address):
        raise error


def test_a_lost_scheduler_breaks_the_job_under_way_and_the_next(cluster):
    errors = []

    def lose_it(workers):
        cluster.scale(0)
        wait_until(lambda: not cluster.scheduler.workers)
        job = workers.submit(len, "waiting")
        wait_until(lambda: cluster.scheduler.tasks)
        cluster.close()
        errors.append(job.exception(30))
        workers.submit(len, "next")

    with pytest.raises(BoxError, match="was lost"), started_pool(cluster.scheduler_address) as workers:
        lose_it(workers)
    assert [isinstance(each, BrokenExecutor) for each in errors] == [True]
