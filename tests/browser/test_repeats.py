"""The page for recordings, and choosing a script to follow."""

from playwright.sync_api import expect

from tests.helpers import wait_until, write_wav
from tests.rig.box import Client
from tests.speech import load, prompts


def test_a_script_is_followed_and_then_aligned(box, visit, inspect, tmp_path):
    script = "Composez votre Mot-de-Passe, suivi du dièse."
    number = Client(box, "Marie")("POST", "/api/scripts?name=soir.txt&topic=world", script.encode())["id"]
    page = visit(f"{box.url}/#before", "Marie", "phone")
    page.get_by_label("Follow on air").select_option(label="soir.txt")
    wait_until(lambda: box.ask()["script"] == str(number))

    page.get_by_role("link", name="Repeats").click()
    page.get_by_label("An audio or video file").set_input_files(
        write_wav(tmp_path / "soir.wav", load(prompts("fr")["agent-pass"].path))
    )
    page.locator("[name=script]").select_option(label="soir.txt")
    page.get_by_role("button", name="Caption it").click()
    expect(page.get_by_role("group", name="soir.wav")).to_contain_text("Done", timeout=120_000)
    inspect(page, "repeats")
    with page.expect_download() as download:
        page.get_by_role("link", name=".txt").click()
    assert download.value.suggested_filename == "soir.txt"
    assert download.value.path().read_text() == f"{script}\n"
