"""The real process, with the real model, through every fault. `make bench` times the same suite."""

import random
import time

import pytest

from tests.helpers import pairs_of, wait_until
from tests.rig import faults
from tests.rig.site import Site


@pytest.fixture(scope="module")
def site(model_folder):
    with Site('schedule.trust_clock = "battery"') as site:
        faults.start_on_air(site)
        yield site


@pytest.mark.parametrize("fault", faults.FAULTS)
def test_a_fault_raises_its_alarm_everywhere_and_captions_return(site, fault):
    if not faults.can_inflict(fault, site):
        pytest.skip("this user cannot mount a small disk")
    lines, (events,) = len(site.lines), site.logged("SELECT count(*) FROM events")[0]
    faults.inflict(fault, site)
    wait_until(lambda: site.logged(f"SELECT 1 FROM events WHERE id > {events} AND text LIKE 'Cleared:%'"))
    assert site.logged(f"SELECT 1 FROM events WHERE id > {events} AND text LIKE 'ALARM:%'")
    assert any(line.startswith("ALARM: ") for line in site.lines[lines:])
    assert (site.process.poll(), site.is_beating()) == (None, True)


def test_through_all_that_the_log_kept_the_true_date(site):
    ((earliest, latest),) = site.logged("SELECT min(at), max(at) FROM aired")
    assert time.time() - 3600 < earliest <= latest <= time.time()


def test_after_sigkill_the_inserter_is_cleared_and_released_and_the_programme_resumes(site):
    site.ask("on-air")
    for after_s in (random.Random(seed).uniform(1, 3) for seed in range(2)):
        seen = len(pairs_of(site.inserter))
        faults.kill_and_restart(site, after_s)
        assert b"\x14\x2c" in pairs_of(site.inserter)[seen:]
        assert site.logged("PRAGMA integrity_check") == [("ok",)]
        assert site.ask()["on_air"]
