"""What a unit keeps of its boot file, beside its settings."""

import os
from contextlib import suppress
from importlib import resources
from ipaddress import IPv4Address, IPv4Interface
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from decoder_core.files import replacing
from firmware.errors import SettingError
from firmware.unit.places import places
from firmware.unit.stored import Version

IDENTITY = "identity.json"


def _is_one_line(text: str) -> str:
    if any(character < " " for character in text):
        raise ValueError("take out its line break, tab or control character")
    return text


Line = Annotated[str, Field(max_length=100), AfterValidator(_is_one_line)]
WifiPassword = Annotated[str, Field(min_length=8, max_length=63)]


class Table(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    pass


class Unit(Table, frozen=True):
    version: Version = 1
    serial: Line = ""
    site: Line = ""
    time_zone: ZoneInfo = ZoneInfo("UTC")
    password: str | None = Field(default=None, min_length=10, max_length=200)
    bench_test: bool = False


def _is_a_hosts(address: IPv4Interface) -> IPv4Interface:
    if address.network.prefixlen == address.max_prefixlen:
        raise ValueError("add the length of the network's mask, as in 192.168.1.20/24")
    if address.ip in (address.network.network_address, address.network.broadcast_address):
        raise ValueError("that is the network's own address; give the box's")
    return address


def _is_a_country(code: str) -> str:
    if f"\n{code.upper()}\t" not in (resources.files("tzdata") / "zoneinfo/iso3166.tab").read_text("utf-8"):
        raise ValueError('give its two letters as ISO has them, such as "CA" or "GB"')
    return code


class Network(Table, frozen=True):
    address: Annotated[IPv4Interface, AfterValidator(_is_a_hosts)] | None = None  # by default, from DHCP
    gateway: IPv4Address | None = None
    dns: IPv4Address | None = None
    time_server: str | None = Field(default=None, pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]{0,252}$")
    wifi: str | None = Field(default=None, min_length=1)
    wifi_password: WifiPassword | None = None
    hotspot_password: WifiPassword | None = None
    country: Annotated[Line, AfterValidator(_is_a_country)] | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.gateway and not (self.address and self.address.ip != self.gateway in self.address.network):
            raise SettingError(("gateway",), "it needs an address other than its own, on the same network")
        if self.wifi and len(self.wifi.encode()) > 32:
            raise SettingError(("wifi",), "a network's name has at most 32 bytes")
        if bool(self.wifi) != bool(self.wifi_password):
            raise SettingError(("wifi",), "give both wifi and wifi_password")
        if self.wifi and self.hotspot_password:
            raise SettingError(("wifi",), "the radio can join a network or be a hotspot, not both")
        if (self.wifi or self.hotspot_password) and not self.country:
            raise SettingError(("country",), 'the radio needs its country\'s two letters, such as "CA"')
        return self


class Identity(BaseModel):
    version: Literal[1] = 1
    host: str = "captionbox"
    unit: Unit = Unit()
    network: Network = Network()


def identity() -> Identity:
    """Without one, a unit takes its address from DHCP, and can still be reached."""
    with suppress(OSError, ValidationError):
        return Identity.model_validate_json((places().system / IDENTITY).read_bytes())
    return Identity()


def save(kept: Identity) -> None:
    """Only root and the box may read it, since it holds the radio's password."""
    with replacing(places().system / IDENTITY) as made:
        made.touch(0o640)
        os.chown(made, -1, places().home.stat().st_gid)
        made.write_text(kept.model_dump_json())


def serial_number() -> str:
    """The technician's own, or else the board's."""
    board = ("proc/device-tree/serial-number", "sys/class/net/eth0/address")
    found = (path.read_text().strip("\0\n") for name in board if (path := places().root / name).exists())
    return identity().unit.serial or next(found, "unknown")
