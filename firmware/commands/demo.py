"""`captionbox demo`: the whole box against a simulated inserter, and the screen that its bytes would draw."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit
from rich.console import Console
from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from decoder_core.adapter.adapter import Language
from decoder_core.model.model import prepare
from decoder_core.network.sizes import SAMPLE_RATE_HZ
from firmware.audio import prompts
from firmware.audio.files import read_audio
from firmware.audio.pcm import bytes_of, wav_writer
from firmware.captions.codes import COLUMNS
from firmware.captions.screen import Screen
from firmware.errors import BoxError
from firmware.on_air.box import run_box
from firmware.settings import Settings
from firmware.store.home import SETTINGS, made_home
from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.inserter.simulator import SimulatedInserter
from hw.line21 import FRAME_S

STAY_S = 1800
KEPT_SETTINGS = {"lang", "delay", "model", "threads", "protocol", "words", "topic", "captions", "style"}
RECORDINGS: dict[Language, Path] = {
    "fr": prompts.FOLDERS["fr"] / "conf-usermenu.g722",
    "en": prompts.FOLDERS["en"] / "demo-echotest.g722",
}


def show_demo(settings: Settings, *, stay: bool) -> bool:
    """Return whether it ran to its end."""
    language = "fr" if settings.lang == "auto" else settings.lang
    recording = settings.audio or RECORDINGS[language]
    if not settings.audio and not RECORDINGS[language].exists():
        package = f"asterisk-core-sounds-{language}-g722"
        raise BoxError(
            f"The demo's speech is not installed. Run 'sudo apt-get install {package}', or give --audio FILE."
        )
    if settings.protocol not in ("eeg", "evertz", "ultech"):
        raise BoxError("The demo's inserter is an eeg, an evertz or an ultech. Give one with --protocol.")
    prepare(settings.model)  # its progress bars would fight the screen
    console = Console(highlight=False)
    console.print(f"Playing {recording} in real time into a simulated inserter.", markup=False, soft_wrap=True)
    with (
        SimulatedInserter(settings.protocol) as inserter,
        _viewer(console, inserter.encoder, settings),
        TemporaryDirectory() as home,
    ):
        # Only how it writes is taken from a site's settings: a demo must touch none of its devices.
        kept = settings.model_dump(mode="json", include=KEPT_SETTINGS, exclude_unset=True, exclude_none=True)
        (config := made_home(Path(home)) / SETTINGS).write_text(tomlkit.dumps(kept))
        audio = _repeated(Path(recording), Path(home) / "again.wav") if stay else recording
        flags = {"audio": str(audio), "inserter": inserter.port, "on_air": True, "console": "127.0.0.1:0"}
        ran_to_end = run_box(config, flags, Path(home)) == "ended"
    encoder = inserter.encoder
    if encoder.faults or encoder.blocked_fields:
        raise BoxError(
            f"The simulated inserter found a fault: {(encoder.faults or ['not released'])[0]}. Please report it."
        )
    console.print(f"The inserter took {len(encoder.pairs)} byte pairs with no fault, and was released.\n")
    return ran_to_end


def _repeated(recording: Path, path: Path) -> Path:
    once = b"".join(map(bytes_of, read_audio(recording))) + bytes(2 * SAMPLE_RATE_HZ)
    with path.open("wb") as made, wav_writer(made) as file:
        file.writeframes(once * (STAY_S * 2 * SAMPLE_RATE_HZ // len(once) + 1))
    return path


@contextmanager
def _viewer(console: Console, encoder: SimulatedEncoder, settings: Settings) -> Iterator[None]:
    """Draw the screen on a terminal, and list each row once it is complete."""
    screen, done = Screen(settings.captions.channel), threading.Event()

    def picture() -> Panel:
        rows = "\n".join(row.ljust(COLUMNS) for row in screen.rows or [""] * settings.captions.rows)
        return Panel(
            Text(rows, "bold white on black"), title=f"Viewer's screen, {settings.captions.channel}", expand=False
        )

    def watch(live: Live) -> None:
        seen, last_round = 0, False
        while not last_round:
            last_round = done.wait(FRAME_S)
            if arrived := encoder.pairs[seen:]:
                seen += len(arrived)
                for received in arrived:
                    screen.receive(received.pair)
                while screen.history:
                    console.print(f"  {screen.history.pop(0)}", style="dim", markup=False)
                live.update(picture(), refresh=True)

    with Live(picture(), console=console, auto_refresh=False, transient=True) as live:
        watcher = threading.Thread(target=watch, args=(live,))
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
