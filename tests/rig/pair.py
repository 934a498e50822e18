"""Two real boxes on one programme, and what went wrong where one took over from the other."""

import itertools
import time
from contextlib import contextmanager

import numpy as np
from rapidfuzz.distance import Levenshtein

from tests.helpers import wait_until
from tests.rig.box import RunningBox
from tests.rig.sockets import Cable
from tests.scoring import plain_words
from tests.speech import silence

AS_HEARD = 'style.numbers = "as-heard"\n'


@contextmanager
def paired(host_settings='respeaker = "Anne"', *invitation, host_dials=False, inserters=1, console="off"):
    with (
        RunningBox(AS_HEARD + host_settings, console=console, name="site", inserters=inserters) as host,
        RunningBox(AS_HEARD + 'respeaker = "Benoît"', inserters=0, console=console, name="booth") as guest,
    ):
        listener, dialler = (guest, host) if host_dials else (host, guest)
        code = listener.command(
            "partner", "invite", "--as", "host" if host_dials else "guest", *invitation
        ).stdout.strip()
        cable = Cable(listener.partner_address)
        wait_until(
            lambda: dialler.command("partner", "pair", cable.address, code, "--name", dialler.name).returncode == 0
        )
        wait_until(lambda: guest.ask()["team"]["host"] == "site")
        yield host, guest, cable


def hand_over(host, guest, stream, count, lag_s=0.13):
    """Both hear the same speech, one a little later, and hand over at moments that take no notice of the words."""
    host.ask("on-air")
    wait_until(lambda: guest.ask()["on_air"] and len(host.ask()["team"]["seats"]) == 2)
    host.say(stream.samples)
    guest.say(np.concatenate([silence(lag_s), stream.samples]))
    rng, done = np.random.default_rng(0), 0
    for box in itertools.islice(itertools.cycle([host, guest]), count):
        time.sleep(rng.uniform(0.6, 1.2))
        before, done = host.ask()["team"]["holder"], done + host.is_speaking
        box.ask("handover")
        wait_until(lambda before=before: (team := host.ask()["team"])["holder"] != before and not team["is_changing"])
    wait_until(lambda: not guest.is_speaking, stream.seconds)
    time.sleep(3)
    host.ask("off-air")
    wait_until(lambda: "live" not in host.ask()["outputs"].values())
    time.sleep(1)
    return done


def aired_words(host):
    """Each with who gave it."""
    words = []
    for kind, text, respeaker, source in host.logged(
        "SELECT kind, text, respeaker, source FROM aired WHERE outcome != 'dropped' ORDER BY id"
    ):
        if kind == "word":
            words.append([text, respeaker or source])
        elif kind == "continuation" and words:
            words[-1][0] += text
    return [(word, who) for text, who in words for word in plain_words(text, "fr")]


def faults_at_joins(aired, texts, solo_texts):
    """Words lost and added next to a change of speaker, but for those that a box alone loses or adds there too."""
    reference = plain_words(" ".join(texts), "fr")
    joins = [at for at in range(1, len(aired)) if aired[at][1] != aired[at - 1][1]]
    solo = {
        (edit.tag, edit.src_pos + near)
        for text in solo_texts
        for edit in Levenshtein.editops(reference, plain_words(text, "fr"))
        for near in (-1, 0, 1)
    }
    edits = Levenshtein.editops(reference, [word for word, _ in aired])
    found = [
        edit
        for edit in edits
        if (edit.tag, edit.src_pos) not in solo and any(-2 <= edit.dest_pos - at <= 1 for at in joins)
    ]
    lost, added = (
        [aired[max(edit.dest_pos - 3, 0) : edit.dest_pos + 3] for edit in found if edit.tag == tag]
        for tag in ("delete", "insert")
    )
    return lost, added
