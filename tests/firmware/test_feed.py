import queue

import numpy as np

from firmware.on_air.feed import MOST_BLOCKS_AHEAD, Feed
from tests.helpers import wait_until

BLOCK = np.zeros(1600, np.float32)  # a tenth of a second


def feed_of(blocks, kind):
    feed = Feed(blocks, kind)
    assert feed.take(0, hungry=False) == []
    feed.start()
    wait_until(feed._queue.full)
    return feed


def test_a_recording_plays_in_real_time_however_hungry_the_box():
    feed = feed_of([BLOCK] * 100, "file")
    assert [len(feed.take(elapsed_s, hungry=True)) for elapsed_s in (0, 0.25, 1.01)] == [0, 2, 8]


def test_a_pipe_is_read_in_real_time_at_least_and_faster_when_there_is_room():
    feed = feed_of([BLOCK] * 100, "pipe")
    assert len(feed.take(1.01, hungry=False)) == 10
    assert len(feed.take(1.01, hungry=True)) == MOST_BLOCKS_AHEAD
    assert feed.take(1.01, hungry=False) == []


def test_a_burst_after_a_stall_is_not_all_due_at_once():
    pipe = queue.Queue()
    feed = Feed(iter(pipe.get, "end"), "pipe")
    feed.start()
    assert feed.take(60, hungry=True) == []
    for _ in range(100):
        pipe.put([0] * len(BLOCK))
    wait_until(feed._queue.full)
    assert len(feed.take(60.55, hungry=False)) == 5


def test_a_lead_is_not_held_against_a_source_whose_clock_is_fast():
    feed = feed_of([BLOCK] * 100, "network")
    assert len(feed.take(0, hungry=True)) == MOST_BLOCKS_AHEAD
    assert len(feed.take(0.25, hungry=False)) == 2


def test_a_sound_card_is_never_made_to_wait():
    assert len(feed_of([BLOCK] * 100, "device").take(0, hungry=False)) >= 64
