"""The technician's commands: an image, the installer, enrolment, and a batch's bench sheet."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firmware.commands.flags import ModelFolder
from firmware.errors import BoxError
from firmware.store.home import home
from provisioning.commands.extras import check_extra
from provisioning.commands.server import Organisation, opened_fleet

if TYPE_CHECKING:
    from provisioning.image.keys import Keys

units_app = typer.Typer(rich_markup_mode=None)
key_app = typer.Typer(help="Replace the key that signs updates, in two steps.", rich_markup_mode=None)
units_app.add_typer(key_app, name="firmware-key")
say = partial(print, flush=True)

KeysFolder = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Of the key that signs updates. Default: in the home.")
]


def _keys(folder: Path | None) -> "Keys":
    from provisioning.image.keys import Keys

    return Keys(folder or home() / "firmware-key")


@units_app.command()
def image(
    board: Annotated[str, typer.Option(metavar="pi5|uefi-arm64|uefi-amd64", help="pi5 is also the CM5.")] = "pi5",
    out: Annotated[Path, typer.Option(metavar="FOLDER")] = Path("images"),
    keys: KeysFolder = None,
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="It has /debian and /debian-security.")] = None,
    model: ModelFolder = None,
) -> None:
    """Build a card's image, and the same system as a signed update. It needs root."""
    check_extra("image")
    from decoder_core.model.model import prepare
    from provisioning.image import build
    from provisioning.image.boards import board_named
    from provisioning.image.debian import MIRROR

    build.check_machine(chosen := board_named(board))
    (own := _keys(keys)).make_if_missing(say)
    build.build(chosen, prepare(model), own, mirror or MIRROR, out.absolute(), say)


@key_app.command("new")
def new_key(keys: KeysFolder = None) -> None:
    """Make a key that later builds trust. The old one still signs them."""
    _keys(keys).add_next()
    say("Build and publish an image for each board. Once every box runs it, run 'firmware-key switch'.")


@key_app.command("switch")
def switch_key(keys: KeysFolder = None) -> None:
    """Sign with the new key. Later builds do not trust the old one."""
    say(f"The new key signs from now on. Only boxes that run {_keys(keys).switch()} or later take its updates.")


@units_app.command()
def install(
    boot_file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="From 'enrol'. It is taken away. Not needed for an update.")
    ] = None,
    model: ModelFolder = None,
) -> None:
    """Make this machine, which runs Debian or Raspberry Pi OS, a box. It needs root."""
    check_extra("image")
    from decoder_core.model.model import prepare
    from provisioning.image import installer

    installer.check_machine(boot_file)
    installer.install(prepare(model), boot_file, say)


@units_app.command()
def enrol(
    unit: Annotated[
        str | None, typer.Argument(metavar="NAME|FILE.csv", help="One unit, or a spreadsheet of them.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER")] = Path("units"),
    site: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    serial: Annotated[str | None, typer.Option(metavar="NUMBER", help="For the label and the bench sheet.")] = None,
    lang: Annotated[str | None, typer.Option(metavar="fr|en|auto")] = None,
    audio: Annotated[str | None, typer.Option(metavar="DEVICE|URL", help="Default: USB Audio.")] = None,
    inserter: Annotated[str | None, typer.Option(metavar="PORT|URL")] = None,
    protocol: Annotated[str | None, typer.Option(metavar="eeg|evertz|...")] = None,
    source: Annotated[str | None, typer.Option(metavar="respeaker|programme")] = None,
    time_zone: Annotated[str | None, typer.Option(metavar="NAME", help="Default: UTC.")] = None,
    address: Annotated[str | None, typer.Option(metavar="ADDRESS/24", help="Default: from DHCP.")] = None,
    gateway: Annotated[str | None, typer.Option(metavar="ADDRESS")] = None,
    dns: Annotated[str | None, typer.Option(metavar="ADDRESS")] = None,
    time_server: Annotated[str | None, typer.Option(metavar="HOST")] = None,
    wifi: Annotated[
        str | None, typer.Option(metavar="NAME", help="A network to join. Its password is asked for.")
    ] = None,
    country: Annotated[str | None, typer.Option(metavar="CA", help="The radio needs it.")] = None,
    hotspot: Annotated[bool | None, typer.Option("--hotspot/--no-hotspot", help="Offer a network of its own.")] = None,
    panel: Annotated[bool | None, typer.Option("--panel/--no-panel", help="The manual's contacts and lights.")] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings to start from, or those that a unit has saved.")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="How boxes reach the server on this machine.")
    ] = None,
    replace: Annotated[
        int | None, typer.Option(min=1, max=1 << 30, metavar="NUMBER", help="Take that box's settings, and revoke it.")
    ] = None,
    bench_test: Annotated[bool, typer.Option("--bench-test", help="Run it at the first boot.")] = False,
    organisation: Organisation = None,
) -> None:
    """Write each unit's boot file, and a page of labels. A flag fills the cells that a spreadsheet leaves empty."""
    from provisioning.enrolment import enrolling
    from provisioning.enrolment.unit_list import Row, read_units

    flags = {"site": site, "serial": serial, "lang": lang, "audio": audio, "inserter": inserter, "protocol": protocol}
    flags |= {"source": source, "time_zone": time_zone, "address": address, "gateway": gateway, "dns": dns}
    flags |= {"time_server": time_server, "wifi": wifi, "country": country, "settings": str(settings or "")}
    flags |= {name: str(value) for name, value in (("hotspot", hotspot), ("panel", panel)) if value is not None}
    if replace and not server:
        raise BoxError("--replace needs --server URL. With no server, give the unit's saved file to --settings.")
    centre = enrolling.Centre(opened_fleet(), organisation, server) if server else None
    if centre and replace:
        flags = centre.as_saved(replace) | {name: value for name, value in flags.items() if value}
    is_a_list = unit and (Path(unit).is_file() or "/" in unit or re.search(r"\.[A-Za-z]{3,7}$", unit))
    rows = read_units(Path(str(unit)), say) if is_a_list else [Row("", {"name": unit} if unit else {})]
    if replace and len(rows) > 1:
        raise BoxError("--replace is for one unit. Give its name, or none to keep the old one's.")
    given = {name: value for name, value in flags.items() if value}
    labels = enrolling.enrol([row._replace(cells=given | row.cells) for row in rows], out, centre, bench_test)
    say(f"Wrote {len(rows)} boot file{'s' * (len(rows) > 1)} under {out}. Print {labels}.")
    if centre and replace:
        centre.revoke(replace)
        say(f"Box {replace} is revoked.")


@units_app.command()
def bench_sheet(
    reports: Annotated[Path, typer.Argument(metavar="FOLDER", help="The stick, or any folder with the reports in it.")],
    units: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="The batch, so that a unit with no report fails.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="An .html or .csv file. Default: print.")] = None,
) -> None:
    """One pass-or-fail line for each serial number. The exit status is 1 if a unit has not passed."""
    from provisioning.enrolment import sheet
    from provisioning.enrolment.unit_list import read_units

    lines = sheet.lines_of(reports, read_units(units, say) if units else [])
    sheet.write(lines, out)
    raise typer.Exit(int(any(line.verdict != "passed" for line in lines)))
