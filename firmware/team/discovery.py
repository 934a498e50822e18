"""Boxes on the same network find each other by mDNS."""

import asyncio
import socket
from typing import NamedTuple

import ifaddr
from zeroconf import InterfaceChoice, IPVersion, ServiceInfo
from zeroconf.asyncio import AsyncServiceBrowser, AsyncZeroconf

from firmware.addresses import is_everywhere

SERVICE = "_captionbox._tcp.local."
LISTEN_S = 1.5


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
    """Until it is cancelled."""
    details, label = {"name": name, "fingerprint": fingerprint}, f"box-{fingerprint[:12]}"
    addresses = [socket.inet_aton(address) for address in own_addresses(host)]
    service = ServiceInfo(
        SERVICE, f"{label}.{SERVICE}", port, properties=details, addresses=addresses, server=f"{label}.local."
    )
    async with _responder(host) as responder:
        await responder.async_register_service(service, cooperating_responders=True)
        await asyncio.Event().wait()


async def look_around(host: str) -> list[Found]:
    names, found = set[str](), []
    async with _responder(host) as responder:
        browser = AsyncServiceBrowser(responder.zeroconf, SERVICE, [lambda name, **_: names.add(name)])
        await asyncio.sleep(LISTEN_S)
        await browser.async_cancel()
        for name in sorted(names)[:50]:
            if (service := await responder.async_get_service_info(SERVICE, name, 300)) and service.parsed_addresses():
                details = service.decoded_properties
                address = f"{service.parsed_addresses()[0]}:{service.port}"
                found.append(Found(details.get("name") or name, address, details.get("fingerprint") or ""))
    return found
