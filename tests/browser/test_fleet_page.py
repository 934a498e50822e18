"""A technician's morning, on the fleet page."""

import re
import time
from datetime import date, timedelta

from playwright.sync_api import expect
from sqlalchemy import insert, update

from decoder_core.words.entry import Entry
from firmware.sync.joining import join
from provisioning.server import boxes, tables
from provisioning.server.releases import Publisher
from tests.provisioning.test_server import PACK, put, release_of, words
from tests.rig.box import PASSWORD
from tests.rig.fleet import RunningServer, sync

MARKUP = "<img src=x onerror=alert(1)>"


def nights():
    for number in range(30):
        unknown = {"fr": {"static": 6 + number % 3 / 5, "dynamic": 6 - number / 12}}
        counts = {"unknown": 60, "accepted": 40, "names_accepted": 3, "names_proposed": 1, "names_held_back": False}
        day, errors = date(2027, 1, 1) + timedelta(number), {"Marie": [{"day": "2027-01-02", "percent": 4}]}
        steps = {"vocabulary": {"unknown": unknown, "fr": counts, "expired": 2}, "errors": {"respeakers": errors}}
        yield {"organisation": 1, "day": day, "steps": steps, "ended": time.time()}


def test_a_technician_enrols_watches_pins_and_reviews(visit, inspect, size, tmp_path):
    with RunningServer() as server:
        page = visit(server.link, size=size)
        page.get_by_label("Name").fill("Eve")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_label("Site", exact=True).fill("Gaspé")
        page.get_by_role("button", name="Make a token").click()
        join(tmp_path, *page.get_by_text("captionbox join").inner_text().split()[2:], MARKUP)
        publisher = Publisher(server.fleet, 1)
        publisher.release({PACK: publisher.store(b"two")}, "The night of 2027-01-30")
        put(tmp_path, Entry("Xhekaj", status="proposed"))
        sync(tmp_path)
        with server.fleet.writing() as db:
            db.execute(update(tables.boxes).values(heard=time.time() - 600))
            db.execute(insert(tables.nights), list(nights()))
        boxes.new_token(server.fleet, 1, "Gaspé", "Percé")
        page.reload()
        expect(page.get_by_role("group", name="Boxes")).to_contain_text("Silent since")
        page.get_by_role("button", name=MARKUP).click()
        page.get_by_label("Pinned release").select_option("1")
        expect(page.get_by_role("group", name="Boxes")).to_contain_text("pinned")
        page.get_by_label("Settings to change").fill('topic = "sports"')
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text("Waiting for the box.")).to_be_visible()
        inspect(page, "fleet")
        page.get_by_role("button", name="Revoke: Percé").click()
        page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("Not joined yet")).to_have_count(0)

        page.get_by_role("link", name="Nights").click()
        expect(page.get_by_role("img", name=re.compile("fr, updated: 3.58"))).to_be_visible()
        expect(page.get_by_text("Names that expired: 2.")).to_be_visible()
        inspect(page, "nights")
        page.get_by_role("link", name="Words and voices").click()
        page.get_by_role("button", name="Reject Xhekaj").click()
        expect(page.get_by_text("0 in all")).to_be_visible()
        inspect(page, "fleet-words")
        sync(tmp_path)
        assert (release_of(tmp_path), words(tmp_path)["Xhekaj"].status) == (1, "rejected")
