from importlib.util import find_spec

from firmware.errors import BoxError

MODULES = {
    "image": ["uv"],
    "train": ["torch", "pytorch_optimizer"],
    "server": ["sqlalchemy", "feedparser", "num2words", "protego", "sklearn", "trafilatura"],
}


def check_extra(extra: str) -> None:
    if not all(map(find_spec, MODULES[extra])):
        raise BoxError(
            f"This needs {MODULES[extra][0]}. Install captionbox with its '{extra}' extra, or run 'make install'."
        )
