import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from firmware.control.pad_map import DEFAULT_MAP
from tests.helpers import wait_until
from tests.rig.box import PASSWORD, RunningBox
from tests.rig.site import SENTENCE
from tests.speech import join, load, long_prompts, prompts

SAID = "Vous êtes présentement le seul participant dans cette conférence"
COUNT_SOUNDS = """() => {
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (...given) {
    window.played = this.buffer.duration;
    start.apply(this, given);
  };
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator("main h1")).to_have_text(name)


def sit_at_the_box(page):
    press(page, "I am at the box\u2019s microphone")
    expect(page.get_by_role("button", name="I am leaving")).to_be_visible()


def until(page, condition):
    wait_until(lambda: page.wait_for_timeout(20) or condition(), 20)


@pytest.mark.usefixtures("model_folder")
def test_the_first_account_is_made_from_the_printed_link_and_is_asked_once_about_recording(visit, inspect):
    with RunningBox(users=False, inserters=0) as box:
        page = visit(box.link, size="phone")
        page.get_by_label("Name").fill("Eve")
        page.get_by_label("Password").fill(PASSWORD)
        inspect(page, "sign-in")
        press(page, "Make the first account")
        expect(page.get_by_role("dialog")).to_contain_text("May your voice be recorded?")
        inspect(page, "consent")
        press(page, "No")
        go_to(page, "Eve")
        inspect(page, "account")
        press(page, "Sign out")
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        page.get_by_label("Password").fill("not the password")
        page.get_by_label("Name").fill("Eve")
        press(page, "Sign in")
        expect(page.get_by_role("status")).to_have_text("Wrong name or password.")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        expect(page.get_by_label("Record my voice")).not_to_be_checked()
        assert page.get_by_role("dialog").count() == 0


def test_a_respeaker_prepares_and_practises(box, visit, inspect, size, tmp_path):
    page, name = visit(f"{box.url}/#before", "Marie", size), {"laptop": "Slafkovsky", "phone": "Pohénégamook"}[size]
    page.get_by_label("Language spoken").select_option("fr")
    page.get_by_role("combobox", name="Topic").select_option("hockey-play")
    page.get_by_label("Inserter").select_option(index=1)
    until(page, lambda: (box.ask()["topic"], box.ask()["inserter"]) == ("hockey-play", box.inserters[0].port))
    page.wait_for_timeout(400)
    (script := tmp_path / "match.txt").write_text(f"Bonsoir à tous. On reçoit {name} et Zorglub{size[0]}.")
    page.get_by_label("Drop scripts").set_input_files(script)
    expect(page.get_by_role("region", name="Scripts")).to_contain_text(f"New names: {name}")

    page.get_by_label("Read this aloud").fill(f"{SAID} ce soir.")
    press(page, "Start practice")
    expect(page.locator(".tally")).to_have_text("PRACTICE")
    page.wait_for_timeout(400)
    before = len(box.inserters[0].encoder.pairs)
    box.say(load(SENTENCE.path) / 2)
    expect(page.get_by_text("The level is good.")).to_be_visible()
    expect(page.locator(".screen")).to_contain_text("conférence")
    press(page, "Finish and score")
    expect(page.locator(".score")).to_contain_text("81.8 % of the words right")
    assert len(box.inserters[0].encoder.pairs) == before
    inspect(page, "before")

    go_to(page, "Words")
    page.evaluate(COUNT_SOUNDS)
    press(page, f"Reject Zorglub{size[0]}")
    press(page, f"Hear {name}")
    until(page, lambda: page.evaluate("window.played > 0.5"))
    press(page, f"Edit {name}")
    press(page, "Try it aloud")
    box.say(load(prompts("fr")["auth-thankyou"].path))
    press(page, "Keep as a sounds-like form")
    inspect(page, "words")
    press(page, "Save")
    expect(page.get_by_role("row", name=name)).to_contain_text(re.compile("Merci.*active"))
    assert "rejected" in box.command("words", "list", "--status=rejected").stdout
    press(page, f"Delete {name}")
    expect(page.get_by_role("row", name=name)).to_have_count(0)


def test_the_style_and_the_pad_are_edited_and_a_pad_in_the_browser_follows(box, visit, inspect, size):
    page = visit(f"{box.url}/#style", "Marie", size)
    macros = page.get_by_role("region", name="Macros")
    macros.get_by_role("textbox", name="Name").fill(size)
    macros.get_by_role("textbox", name="Text").fill(f"<b>{size}</b>")
    page.keyboard.press("Enter")
    expect(macros.get_by_role("row", name=size)).to_contain_text(f"<b>{size}</b>")
    page.get_by_label("Also mask").fill(f"zut, {size}x")
    page.keyboard.press("Tab")
    until(page, lambda: f'also_rude = ["zut", "{size}x"]' in box.config.read_text())
    page.wait_for_timeout(300)
    page.get_by_label("While holding").select_option("l1")
    page.locator(".at-down").click()
    page.get_by_label("▼ does").select_option(f"macro:{size}")
    until(page, lambda: f'"l1+down" = "macro:{size}"' in box.config.read_text())
    page.wait_for_timeout(1200)
    page.get_by_label("While holding").select_option("")
    inspect(page, "style")
    box.ask("on-air")
    for held in ([4], [4, 13], []):
        page.evaluate(
            "buttons => { navigator.getGamepads = () => [{buttons: []}, {mapping: 'standard', buttons}]; }",
            [{"pressed": at in held} for at in range(16)],
        )
        page.wait_for_timeout(100)
    until(page, lambda: box.text().endswith(f"<b>{size}</b>"))


def test_a_programme_goes_on_air_and_is_corrected_after(box, visit, inspect, size, tmp_path):
    page = visit(f"{box.url}/#before", "Marie", size)
    sit_at_the_box(page)
    page.get_by_role("combobox", name="Topic").select_option("national")
    page.wait_for_timeout(600)
    (script := tmp_path / "bulletin.txt").write_text("Bonsoir à tous. Voici les nouvelles de M. Roy.\nLa météo suivra.")
    page.get_by_label("Drop scripts").set_input_files(script)
    expect(page.locator(".files")).to_contain_text("bulletin.txt")
    go_to(page, "On air")
    assert set(DEFAULT_MAP.values()) <= set(
        page.eval_on_selector_all("[data-action][aria-keyshortcuts]", "all => all.map((each) => each.dataset.action)")
    )
    page.get_by_label("File").select_option(index=1)
    expect(page.locator(".script li")).to_have_count(3)
    page.get_by_label("File").focus()  # the keys still work
    page.keyboard.press("Shift+O")
    expect(page.locator(".tally")).to_have_text("ON AIR")
    expect(page.locator(".recording")).to_have_text("Recording your voice")
    for key in ("ArrowRight", "n"):
        page.keyboard.press(key)
    box.say(join("fr", [SENTENCE, *long_prompts("fr")[:1]]).samples / 2)
    expect(page.locator(".guess")).not_to_be_empty()
    expect(page.locator(".screen")).to_contain_text("Composez")
    inspect(page, "on-air")
    until(page, lambda: not box.is_speaking)
    page.wait_for_timeout(1500)
    page.keyboard.press("/")
    page.keyboard.type("<i>Gaspé")
    press(page, "As a correction")
    until(page, lambda: box.text().endswith("-- <i>Gaspé"))
    assert f"Bonsoir à tous. >> {SAID}" in box.text()
    expect(page.get_by_role("log")).to_contain_text("-- <i>Gaspé")
    page.keyboard.press("Shift+X")
    until(page, lambda: not box.inserters[0].encoder.blocked_fields)
    page.wait_for_timeout(600)

    go_to(page, "After")
    page.evaluate(COUNT_SOUNDS)
    page.locator(".paragraph").last.scroll_into_view_if_needed()
    page.get_by_role("button", name="seul").last.click()
    until(page, lambda: page.evaluate("window.played > 3"))
    page.keyboard.press("ArrowRight")
    page.keyboard.type(name := f"Fantasio{size[0]}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name=name)).to_be_focused()
    expect(page.locator(".notices")).to_contain_text(f"Proposed for the dictionary: {name}")
    inspect(page, "after")
    with page.expect_download() as download:
        page.get_by_role("link", name=".srt").click()
    assert f"seul {name} dans" in " ".join(re.findall(r"[^\W\d]+", Path(download.value.path()).read_text()))


def test_two_respeakers_hand_over_between_the_box_and_a_browsers_microphone(box, visit, inspect):
    marie, luc = visit(f"{box.url}/#before", "Marie"), visit(f"{box.url}/#before", "Luc", consent="No")
    sit_at_the_box(marie)
    box.ask("on-air")
    expect(luc.locator(".tally")).to_have_text("ON AIR")
    luc.get_by_label("Use this computer").check()
    until(luc, lambda: len(box.ask()["team"]["seats"]) == 2)
    for page in (marie, luc):
        go_to(page, "On air")
    count = box.text().count("mot de passe")
    luc.keyboard.press("r")
    expect(marie.locator(".seats")).to_contain_text("Lucasks for the air")
    marie.keyboard.press("c")
    expect(luc.locator(".seats")).to_contain_text("get ready")
    inspect(luc, "team")
    assert box.text().count("mot de passe") == count
    marie.keyboard.press("h")
    until(luc, lambda: box.text().count("mot de passe") > count)
    assert not box.ask()["recording"]
    luc.keyboard.press("h")
    until(luc, lambda: box.ask()["team"]["holder"] == "own" and ("Luc",) in box.logged("SELECT respeaker FROM aired"))


def test_a_venue_has_a_projector_and_phones_until_it_is_erased(box, visit, inspect, size):
    page = visit(f"{box.url}/#venue", "Marie", size)
    page.get_by_label("Name", exact=True).fill("Assemblée annuelle")
    press(page, "Start the event")
    expect(page.locator(".event")).to_contain_text("“Assemblée annuelle” is still open")
    page.get_by_label("Let phones watch").check()
    phone = visit(page.locator("a.address").inner_text(), size="phone")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the caption page").click()
    for action in ("on-air", "text:Bonsoir et bienvenue.", "speaker:La présidente", "text:La séance est ouverte."):
        box.ask(action)
    for each, name in [(phone, "phones"), (opened.value, "projector")]:
        expect(each.get_by_role("log").locator("p")).to_have_text(
            ["Bonsoir et bienvenue.", ">> LA PRÉSIDENTE: La séance est ouverte.".replace(":", "\u00a0:")]
        )
        inspect(each, name)
    assert page.locator("img.qr").evaluate("image => image.naturalWidth") > 100
    inspect(page, "venue")
    box.ask("off-air")
    press(page, "Erase Assemblée annuelle")
    press(page, "Erase the event")
    expect(page.locator(".notices")).to_contain_text("broadcast words stay in the record")
    expect(page.locator(".event")).to_be_empty()
    expect(phone.get_by_role("status")).to_have_text("This event has ended.")
    expect(phone.get_by_role("log")).to_be_empty()


def test_the_engineer_checks_the_box_and_mends_its_settings(box, visit, inspect, size):
    page = visit(f"{box.url}/#engineer", "Eve", size)
    press(page, "Run the checks")
    expect(page.get_by_role("row", name="decoder")).to_contain_text("passed")
    press(page, "Test caption")
    press(page, "Air a test caption")
    until(page, lambda: box.text().endswith("essai é à ç") and not box.ask()["on_air"] and not box.ask()["muted"])
    press(page, "Show")
    expect(page.locator(".log")).to_contain_text("essai é à ç")
    editor = page.locator("textarea")
    editor.fill("dellay = 1\n" + (good := editor.input_value()))
    press(page, "Check and save")
    expect(page.locator(".notices")).to_contain_text("line 1: there is no setting 'dellay'")
    editor.fill(good)
    accounts = page.get_by_role("region", name="Accounts and tokens")
    accounts.get_by_label("Name", exact=True).fill(f"playout {size}")
    accounts.get_by_label("Role").select_option("automation")
    press(accounts, "Add")
    expect(accounts.locator("code")).to_have_text(re.compile(r"[\w-]{43}"))
    press(page, "Make a code")
    expect(page.locator(".score")).to_have_text(re.compile(r"\w{4}(-\w{4}){3}"))
    inspect(page, "engineer")


def test_refusals_are_in_french_and_a_new_topic_is_chosen(box, visit, tmp_path):
    page = visit(f"{box.url}/#before", "Marie", locale="fr-CA")
    (script := tmp_path / "ordre.txt").write_bytes("Séance à Kegaska".encode("cp1252"))
    page.get_by_label("Déposez").set_input_files(script)
    expect(page.locator(".notices")).to_contain_text("Choisissez ou ajoutez")
    page.get_by_label("Nouveau sujet").fill("Conseil de Gaspé")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Sujet")).to_have_value("conseil-de-gaspe")
    page.get_by_label("Déposez").set_input_files(script)
    expect(page.locator(".notices")).to_contain_text("ordre.txt n\u2019est pas du texte en UTF-8")


def test_a_screen_whose_link_falls_silent_opens_another(box, visit):
    page = visit(box.url, "Marie")
    page.clock.install()
    page.goto(f"{box.url}/screen")
    for action in ("on-air", "text:Avant."):
        box.ask(action)
    expect(page.get_by_role("log")).to_contain_text("Avant.")
    with page.expect_request("**/screen/live"):
        page.clock.fast_forward(11_000)
        for action in ("clear", "text:Après."):
            box.ask(action)
    expect(page.get_by_role("log")).to_have_text("Après.")


def test_every_page_is_in_french_for_a_french_browser_and_shows_alarms(box, visit, inspect, size):
    page, good = visit(box.url, "Eve", size, locale="fr-CA"), box.config.read_text()
    box.config.write_text(f"oups\n{good}")
    expect(page.get_by_role("alert")).to_contain_text("Réglages erronés")
    inspect(page, "alarm")
    box.config.write_text(good)
    for name in ("Avant", "Mots", "Style", "En ondes", "Après", "Salle", "Technique"):
        go_to(page, name)
        inspect(page, f"fr-{name}")
