"""HOST:PORT, as people write it."""

import ipaddress
from urllib.parse import urlsplit


def split_address(address: str, default_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address.strip()}")
        if parts.hostname and not (parts.path or parts.query or parts.username):
            return parts.hostname, default_port if parts.port is None else parts.port
    except ValueError:
        pass
    raise ValueError("write it as HOST:PORT, such as 0.0.0.0:8021")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_everywhere(host: str) -> bool:
    return host in ("0.0.0.0", "::")
