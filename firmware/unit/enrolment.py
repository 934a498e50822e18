"""Takes a boot file. Every step can be made twice, and the file is wiped last, so the power may go at any time."""

import tomllib
from pathlib import Path

from decoder_core.files import replacing
from firmware.audio.address import kind_of
from firmware.certificate import own_certificate
from firmware.console.accounts import Accounts
from firmware.errors import BoxError
from firmware.passwords import digest
from firmware.settings_edits import write_settings
from firmware.settings_file import load, settings_text
from firmware.store.home import SETTINGS, made_home
from firmware.sync.joining import expect_to_join
from firmware.unit import identity, network
from firmware.unit.boot_file import (
    FIRST_ACCOUNT,
    BootFile,
    WholeBootFile,
    host_name,
    laid_over,
    read_boot_file,
    settings_of,
)
from firmware.unit.card import BENCH_TEST_DUE, FILE_NAME, NotWipedError, is_enrolled, wipe
from firmware.unit.places import as_the_box, places, set_bench_alarm
from firmware.words import dictionary
from hw.panel import pins

SETTINGS_BEFORE, SETTINGS_UNUSABLE = "settings.before.toml", "settings.unusable.toml"


def enrol(path: Path) -> None:
    """One that cannot be wiped is remembered, or each boot would put the label's password back."""
    unwiped, text = places().system / "unwiped", settings_text(path)
    if not (unwiped.exists() and unwiped.read_text() == digest(text)):
        usable = _usable_settings()
        _check(given := read_boot_file(path, usable))
        _apply(given, text, usable)
    try:
        wipe(path)
    except OSError as error:
        with replacing(unwiped) as made:
            made.touch(0o600)
            made.write_text(digest(text))
        raise NotWipedError(f"{path.name} was taken, but cannot be wiped ({error.strerror}). Delete it.") from error
    unwiped.unlink(missing_ok=True)


def _usable_settings() -> Path | None:
    """Those that the box cannot start with are not built on, or no boot file could take the mistake out."""
    config = places().home / SETTINGS
    try:
        _check_needs(load(WholeBootFile, config, {}))
    except BoxError:
        return None
    return config


def _check(given: BootFile) -> None:
    if not is_enrolled() and not (isinstance(given, WholeBootFile) and given.unit.password):
        raise BoxError(f"A new unit's {FILE_NAME} needs lang, audio and, under [unit], a password. Add them.")
    if isinstance(given, WholeBootFile):
        _check_needs(given)


def _check_needs(given: WholeBootFile) -> None:
    if given.panel:
        pins.header_chip()
    files = {name: getattr(given, name) for name in ("model", "words", "certificate", "certificate_key")}
    for name, path in (files | {"audio": kind_of(given.audio) == "file" and given.audio}).items():
        if path and not (places().home / path).exists():
            raise BoxError(f"There is no {path} on this unit. Change or remove '{name}' in {FILE_NAME}.")


def _apply(given: BootFile, text: str, usable: Path | None) -> None:
    kept, home = identity.identity(), places().home
    kept.unit = kept.unit.model_copy(
        update={name: getattr(given.unit, name) for name in given.unit.model_fields_set - {"password", "bench_test"}}
    )
    kept.network = given.network or kept.network
    if isinstance(given, WholeBootFile) and "name" in tomllib.loads(text):
        kept.host = host_name(given.name)
    identity.save(kept)
    network.set_host_name(kept.host)  # it goes into the certificate
    if given.unit.bench_test:
        with replacing(places().system / BENCH_TEST_DUE) as made:
            made.touch()
    with as_the_box():
        own_certificate(made_home(home))
        if "bench_test" in given.unit.model_fields_set and not given.unit.bench_test:
            set_bench_alarm(home, None)
        if given.unit.password:
            Accounts(home).set_user(FIRST_ACCOUNT, "engineer", given.unit.password, is_on_a_label=True)
        if given.server:
            expect_to_join(home, given.server.url, given.server.token)
        if isinstance(given, WholeBootFile):
            with dictionary.opened(home, to_change=True) as stored:
                for topic in given.own_topics:  # their words come with the first sync
                    stored.add_topic(topic)
            copy = SETTINGS_BEFORE if usable else SETTINGS_UNUSABLE
            _replace_settings(home / SETTINGS, settings_of(laid_over(usable, text)), copy)


def _replace_settings(config: Path, text: str, copy: str) -> None:
    if config.exists() and config.read_bytes() != text.encode():
        with replacing(config.with_name(copy)) as made:
            made.write_bytes(config.read_bytes())
    write_settings(config, text, {})
