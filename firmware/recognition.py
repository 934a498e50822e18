"""The decoder that the settings describe."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from decoder_core.adapter.adapter import Adapter
from decoder_core.live.recogniser import Recogniser
from decoder_core.live.schedule import SCHEDULES
from decoder_core.model.model import Model, prepare
from firmware.settings import Settings


def recogniser_maker(settings: Settings) -> Callable[[], Recogniser]:
    """Check or build the model now. The call returned loads it, in whichever process is to decode."""
    return partial(_load, prepare(settings.model), settings)


def _load(folder: Path, settings: Settings) -> Recogniser:
    return Recogniser(Model(folder, settings.threads), Adapter.load(), settings.lang, SCHEDULES[settings.delay])
