"""The central server's commands. Its folder is `fleet`, under $CAPTIONBOX_HOME."""

import sys
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firmware.commands.access import asked_password
from firmware.errors import BoxError
from provisioning.commands.extras import check_extra

if TYPE_CHECKING:
    from provisioning.server.fleet import Fleet

server_app = typer.Typer(rich_markup_mode=None)
user_app = typer.Typer(help="The technicians who may open the fleet page.", rich_markup_mode=None)
organisation_app = typer.Typer(help="Each has its own boxes, words, voices and keys.", rich_markup_mode=None)
server_app.add_typer(user_app, name="user")
server_app.add_typer(organisation_app, name="organisation")

Name = Annotated[str, typer.Argument(metavar="NAME")]
Backup = Annotated[Path, typer.Argument(metavar="FILE", help="A .zip file. It holds the keys.")]
Organisation = Annotated[str | None, typer.Option(metavar="NAME", help="Needed if there are several.")]


def opened_fleet(*, may_be_new: bool = False) -> "Fleet":
    check_extra("server")
    from provisioning.server import people

    return people.opened_fleet(may_be_new=may_be_new)


@server_app.command()
def serve(
    address: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Default: 0.0.0.0:8030.")] = None,
) -> None:
    """Be the central server, and run each night."""
    import asyncio

    fleet = opened_fleet(may_be_new=True)
    from provisioning.server.app import serve

    asyncio.run(serve(fleet, address or fleet.settings.address))


@server_app.command()
def nightly(
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler. Default: local processes.")
    ] = None,
    day: Annotated[
        datetime | None, typer.Option("--date", formats=["%Y-%m-%d"], help="As if it were that day.")
    ] = None,
) -> None:
    """Run one night, or go on with one that was cut off. The exit status is 1 if a source or a step failed."""
    fleet, faults = opened_fleet(may_be_new=True), 0
    from provisioning.night.nightly import run_night
    from provisioning.night.summary import lines_of
    from provisioning.pool import started_pool

    known = {each.name.lower() for each in fleet.organisations()}
    if unknown := [each.organisation for each in fleet.settings.sources if each.organisation.lower() not in known]:
        faults += 1
        print(f"A source names the organisation '{unknown[0]}', and there is none.")
    with fleet.alone(), started_pool(dask or fleet.settings.dask) as workers:
        for organisation in fleet.organisations():
            for step, report in run_night(fleet, organisation, day.date() if day else date.today(), workers):
                for line, is_fault in lines_of(step, report):
                    faults += is_fault
                    print(f"{organisation.name}: {line}", flush=True)
    if faults:
        raise BoxError(
            f"The night ended, but {faults} of its sources or steps failed. Mend them; the rest is published."
        )


@server_app.command()
def token(
    site: Annotated[str, typer.Argument(help="Where the box will be.")], organisation: Organisation = None
) -> None:
    """Print a token with which one box can join."""
    fleet = opened_fleet()
    from provisioning.server.boxes import new_token

    print(new_token(fleet, fleet.organisation(organisation).id, site))


@server_app.command()
def boxes(organisation: Organisation = None) -> None:
    """List the boxes, the units that have not joined yet, and the accounts."""
    fleet = opened_fleet()
    from provisioning.server.roll_call import lines

    own = fleet.organisation(organisation).id
    with fleet.reading() as db:
        for line in lines(db, own):
            print("".join(filter(str.isprintable, line)))  # a box chooses its own name


@server_app.command()
def revoke(
    unit: Annotated[str, typer.Argument(metavar="NUMBER|NAME", help="As 'boxes' lists it.")],
    organisation: Organisation = None,
) -> None:
    """Refuse a box, or a unit that has not joined yet. It goes on captioning with what it has."""
    fleet = opened_fleet()
    from provisioning.server.revoking import revoke

    for revoked in revoke(fleet, fleet.organisation(organisation).id, unit):
        print(f"{revoked} is revoked.")


@server_app.command()
def log(
    box: Annotated[int, typer.Argument(min=1, max=1 << 30, metavar="NUMBER", help="As 'boxes' lists it.")],
    day: Annotated[datetime, typer.Argument(metavar="YYYY-MM-DD", formats=["%Y-%m-%d"])],
    organisation: Organisation = None,
) -> None:
    """Print, as CSV, the server's copy of what a box aired that day, even if it is dead or revoked."""
    fleet = opened_fleet()
    from provisioning.server.aired import as_csv
    from provisioning.server.fleet import own_box

    own = fleet.organisation(organisation).id
    with fleet.reading() as db:
        sys.stdout.writelines(as_csv(db, own_box(db, own, box).id, day.date()))


@server_app.command()
def publish(
    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Made by 'captionbox build-model'.")] = None,
    adapter: Annotated[Path | None, typer.Option(metavar="FILE", help="Made by 'captionbox-fleet train'.")] = None,
    firmware: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A .raucb from 'captionbox-fleet image'; one for each board."),
    ] = None,
    organisation: Organisation = None,
) -> None:
    """Release a base model, an adapter or firmware. Each box tries it on known speech before it is used."""
    fleet = opened_fleet()
    from provisioning.server.networks import release_files

    number = release_files(fleet, fleet.organisation(organisation).id, model, adapter, firmware or [])
    print(f"Published release {number}." if number else "The newest release has these files already.")


@server_app.command()
def stick(
    folder: Annotated[Path, typer.Argument(help="Where the stick is mounted.")], organisation: Organisation = None
) -> None:
    """Write the signed files to a USB stick, for 'captionbox sync --stick'. It is good for 30 days."""
    fleet = opened_fleet()
    from provisioning.server.stick import write_stick

    print(f"Wrote {write_stick(fleet, fleet.organisation(organisation), folder)}, for the boxes that have joined.")


@server_app.command()
def rotate_keys(out: Backup, organisation: Organisation = None) -> None:
    """Replace every signing key, and make a backup: boxes will not trust the keys of an earlier one."""
    fleet = opened_fleet()
    from provisioning.server.backup import back_up

    back_up(fleet, out, new_keys_for=fleet.organisation(organisation).id)
    print(f"The keys are new, and boxes follow by themselves. Keep {out} in place of earlier backups.")


@server_app.command()
def backup(out: Backup) -> None:
    """Save the whole server, even while it runs."""
    fleet = opened_fleet()
    from provisioning.server.backup import back_up

    back_up(fleet, out)
    print(f"Saved the server in {out}, {out.stat().st_size / 1e6:.1f} MB.")


@server_app.command()
def restore(saved: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Make an empty server the one in a backup."""
    check_extra("server")
    from provisioning.server.backup import restore
    from provisioning.server.fleet import Fleet

    restore(fleet := Fleet(), saved)
    print(f"Restored into {fleet.engine.url.render_as_string()}, and on hold.")
    print("Start 'serve', and give the boxes two minutes to report. Then check 'boxes', and run 'admit'.")


@server_app.command()
def admit(organisation: Organisation = None) -> None:
    """End the hold on a restored server, once 'boxes' lists only those that you still trust."""
    fleet = opened_fleet()
    from provisioning.server.revoking import admit

    admit(fleet, fleet.organisation(organisation).id)
    print("The hold is over.")
    boxes(organisation)


@organisation_app.command("add")
def add_organisation(name: Name) -> None:
    """Make one. The first, 'main', is there from the start."""
    fleet = opened_fleet(may_be_new=True)
    from provisioning.server.people import add_organisation

    add_organisation(fleet, name)


@user_app.command("add")
def add_user(name: Name, organisation: Organisation = None) -> None:
    """Make an account, or give one a new password. The password is asked for, or read from a pipe."""
    fleet = opened_fleet()
    from provisioning.server.people import set_user

    set_user(fleet, fleet.organisation(organisation).id, name, asked_password())


@user_app.command("remove")
def remove_user(name: Name) -> None:
    """Delete an account, and end its sessions."""
    fleet = opened_fleet()
    from provisioning.server.people import remove_user

    remove_user(fleet, name)
