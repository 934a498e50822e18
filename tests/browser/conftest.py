"""Debian's Chromium against a real box. Set SCREENSHOTS to a folder to keep a picture of each page that is checked."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.helpers import write_wav
from tests.rig.box import PASSWORD, Client, RunningBox
from tests.speech import load, prompts, silence

SIZES = {"laptop": {"width": 1366, "height": 800}, "phone": {"width": 390, "height": 844}}
IN_THE_BROWSER = prompts("fr")["agent-pass"]
expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    voice = write_wav(
        tmp_path_factory.mktemp("voice") / "a.wav", np.concatenate([load(IN_THE_BROWSER.path) / 2, silence(1)])
    )
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={voice}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*flags, "--disable-quic"])


@pytest.fixture(scope="module")
def running_box(model_folder):
    with RunningBox('style.macros.fin = "À demain."') as box:
        yield box


@pytest.fixture
def box(running_box):
    yield running_box
    for action in ("off-air", "mute:off", "practice:off", "language:fr", "topic", "position:normal"):
        running_box.ask(action)
    Client(running_box, "Marie")("DELETE", "/api/seat")


@pytest.fixture(params=SIZES)
def size(request):
    return request.param


@pytest.fixture
def visit(browser):
    """Opens an address, and signs in if a name is given. Any error in a page fails the test."""
    contexts, errors = [], []

    def visit(url, name=None, size="laptop", locale="en-CA", consent="Yes"):
        contexts.append(browser.new_context(viewport=SIZES[size], locale=locale, ignore_https_errors=True))
        page = contexts[-1].new_page()
        page.set_default_timeout(12_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.goto(url)
        if name:
            page.locator("[name=name]").fill(name)
            page.locator("[name=password]").fill(PASSWORD)
            page.keyboard.press("Enter")
            expect(page.locator("main h1.unseen")).to_be_attached()
            if page.locator("dialog").count():
                page.locator("dialog button").nth(int(consent == "Yes")).click()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def inspect():
    def inspect(page, name):
        """It is accessible, and no wider than its screen."""
        if folder := os.environ.get("SCREENSHOTS"):
            size = next(name for name, each in SIZES.items() if each == page.viewport_size)
            page.screenshot(path=Path(folder) / f"{name}-{size}.png", full_page=True)
        violations = Axe().run(page).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"][:150]) for each in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    return inspect
