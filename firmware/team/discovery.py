"""Boxes on the same network find each other by mDNS."""

import asyncio
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple

import ifaddr
from zeroconf import Error, InterfaceChoice, IPVersion, ServiceInfo
from zeroconf.asyncio import AsyncServiceBrowser, AsyncZeroconf

from firmware.addresses import is_everywhere

SERVICE = "_captionbox._tcp.local."
LISTEN_S = 1.5
LOOK_EVERY_S = 5.0  # at its own addresses
LONGEST_NAME = 60  # a TXT string holds 255 bytes
FAULTS = OSError, RuntimeError, Error  # with no network, or no multicast


class Found(NamedTuple):
    name: str
    address: str
    fingerprint: str


def _responder(host: str) -> AsyncZeroconf:
    """Only on the interface that the box listens on."""
    return AsyncZeroconf(InterfaceChoice.All if is_everywhere(host) else [host], ip_version=IPVersion.V4Only)


def own_addresses(host: str) -> list[str]:
    every = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)]
    return (
        sorted(every, key=lambda address: address.startswith("127."))[: max(len(every) - 1, 1)]
        if is_everywhere(host)
        else [host]
    )


async def announce(name: str, host: str, port: int, fingerprint: str) -> None:
    """Until it is cancelled. A responder knows only the addresses that it began with, so a change needs a new one."""
    details, label = {"name": name[:LONGEST_NAME], "fingerprint": fingerprint}, f"box-{fingerprint[:12]}"
    while True:
        addresses = own_addresses(host)
        service = ServiceInfo(
            SERVICE,
            f"{label}.{SERVICE}",
            port,
            properties=details,
            parsed_addresses=addresses,
            server=f"{label}.local.",
        )
        async with AsyncExitStack() as stack:
            with suppress(*FAULTS):  # it can still be reached by its address
                responder = await stack.enter_async_context(_responder(host))
                await responder.async_register_service(service, cooperating_responders=True)
            while own_addresses(host) == addresses:
                await asyncio.sleep(LOOK_EVERY_S)


async def look_around(host: str) -> list[Found]:
    """A box on several networks is found at each of its addresses."""
    names, found = set[str](), list[Found]()
    with suppress(*FAULTS):
        async with _responder(host) as responder:
            async with AsyncServiceBrowser(responder.zeroconf, SERVICE, [lambda name, **_: names.add(name)]):
                await asyncio.sleep(LISTEN_S)
            for name in sorted(names)[:50]:
                with suppress(Error):  # a name that is not well formed
                    if service := await responder.async_get_service_info(SERVICE, name, 300):
                        said, addresses = service.decoded_properties, service.parsed_addresses(IPVersion.V4Only)
                        found += [
                            Found(said.get("name") or name, f"{each}:{service.port}", said.get("fingerprint") or "")
                            for each in addresses
                        ]
    return found
