"""A batch is checked whole before any token is made or any file written."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from decoder_core.files import replacing
from firmware.addresses import is_loopback
from firmware.errors import BoxError
from firmware.passwords import checked_name
from firmware.sync.joining import server_url
from firmware.unit.boot_file import WholeBootFile, host_name
from firmware.unit.card import FILE_NAME
from provisioning.enrolment.boot_files import boot_document, checked, starting_point
from provisioning.enrolment.labels import page_of_labels
from provisioning.enrolment.unit_list import Row

if TYPE_CHECKING:
    from provisioning.server.fleet import Fleet


class Centre:
    """The server on this machine."""

    def __init__(self, fleet: "Fleet", organisation: str | None, address: str) -> None:
        from provisioning.server import boxes, revoking  # they need the server's extra

        self._boxes, self._revoking, self._fleet = boxes, revoking, fleet
        self._url, self._organisation = server_url(address), fleet.organisation(organisation).id

    def invitation(self, site: str, name: str) -> dict[str, str]:
        return {"url": self._url, "token": self._boxes.new_token(self._fleet, self._organisation, site, name)}

    def as_saved(self, box: int) -> dict[str, str | None]:
        name, site = self._boxes.name_and_site(self._fleet, self._organisation, box)
        if not (saved := self._boxes.saved_settings(self._fleet, self._organisation, box)).exists():
            raise BoxError(f"Box {box} has never sent its settings. Enrol a new unit, and revoke that one.")
        has_a_name = "name" in starting_point(str(saved))  # it may have been renamed since it joined
        return {"name": None if has_a_name else name, "site": site, "settings": str(saved)}

    def revoke(self, box: int) -> None:
        self._revoking.revoke_box(self._fleet, self._organisation, box)


def enrol(rows: Sequence[Row], out: Path, centre: Centre | None, has_a_bench_test: bool) -> Path:
    """Return the page of labels."""
    documents, units, taken = [], list[WholeBootFile](), set[tuple[str, str]]()
    for row in rows:
        try:
            documents.append(boot_document(row.cells, has_a_bench_test))
            units.append(checked(documents[-1]))
            _check_unit(units[-1], out, taken, needs_a_site=centre is not None)
        except BoxError as error:
            raise BoxError(f"{row.where}{error}" if row.where else str(error)[0].upper() + str(error)[1:]) from error
    out.mkdir(0o700, parents=True, exist_ok=True)
    for document, unit in zip(documents, units, strict=True):
        if centre:
            document["server"] = centre.invitation(unit.unit.site, unit.name)
        (folder := out / host_name(unit.name)).mkdir(0o700, exist_ok=True)
        _write_privately(folder / FILE_NAME, tomlkit.dumps(document))
    _write_privately(labels := out / f"labels-from-{host_name(units[0].name)}.html", page_of_labels(units))
    return labels


def _check_unit(unit: WholeBootFile, out: Path, taken: set[tuple[str, str]], *, needs_a_site: bool) -> None:
    if "name" not in unit.model_fields_set:
        raise BoxError("the unit has no name. Give a NAME, or a spreadsheet.")
    if (out / host_name(unit.name) / FILE_NAME).exists():
        raise BoxError(f"{out / host_name(unit.name)} has a boot file already. Delete it, or give another --out.")
    if unit.console and (not unit.console_address or is_loopback(unit.console_address[0])):
        raise BoxError("nobody could reach its console, and a unit has no other way in. Remove 'console'.")
    if needs_a_site and not unit.unit.site:
        raise BoxError("a unit with a server needs a site. Give --site, or a 'site' column.")
    if needs_a_site:
        checked_name(unit.unit.site)
    address = f"{unit.network.address.ip} at {unit.unit.site}" if unit.network and unit.network.address else ""
    for own in (
        ("name", host_name(unit.name)),
        ("serial number", host_name(unit.unit.serial) * bool(unit.unit.serial)),
        ("address", address),
    ):
        if own[1] and own in taken:
            raise BoxError(f"another unit has the {own[0]} '{own[1]}'. Give each its own.")
        taken.add(own)


def _write_privately(path: Path, text: str) -> None:
    with replacing(path) as made:
        made.touch(0o600)
        made.write_text(text, "utf-8")
