"""Fetches pages for one source, politely, and from its own hosts alone."""

import time
from dataclasses import dataclass
from urllib.parse import unquote, urljoin

import urllib3
from protego import Protego
from urllib3.exceptions import HTTPError
from urllib3.util import Url, parse_url

from firmware.errors import BoxError
from provisioning.server.settings import SourceSettings

AGENT = "captionbox"
LARGEST_PAGE_BYTES = 5_000_000  # once unpacked
LONGEST_PAGE_S = 60
LONGEST_PAUSE_S = 60  # that robots.txt may ask for
MOST_REDIRECTS = 5
USUAL_PORTS = (None, 80, 443)


class SkippedError(BoxError):
    """This page will never do. Any other fault may have gone by tomorrow."""


class UnavailableError(SkippedError):
    """The site says that it has no such page for us."""


@dataclass(frozen=True)
class Page:
    url: str
    content: bytes
    kind: str  # its Content-Type


class Web:
    def __init__(self, source: SourceSettings) -> None:
        self._home, self._pause_s = parse_url(source.feed or source.site or ""), source.pause_s
        self._hosts = {_place(self._home), *(_place(parse_url(host)) for host in source.hosts)}
        self._pool = urllib3.PoolManager(timeout=urllib3.Timeout(connect=15, read=30), retries=False)
        self._robots: dict[str, Protego] = {}
        self._asked_at: dict[str, float] = {}

    def is_allowed(self, address: str) -> bool:
        try:
            url = parse_url(address)
        except HTTPError:
            return False
        return url.scheme in ("http", "https") and _place(url) in self._hosts

    def page(self, address: str, *, obeys_robots: bool = True) -> Page:
        for _ in range(MOST_REDIRECTS + 1):
            if not self.is_allowed(address):
                raise SkippedError("It leads to a host that is not configured. If that is right, add it to 'hosts'.")
            url, pause_s = parse_url(address), self._pause_s
            if obeys_robots:
                rules = self._rules(url)
                if not rules.can_fetch(url._replace(auth=None).url, AGENT):
                    raise SkippedError("Its robots.txt does not allow it. Ask its publisher.")
                pause_s = max(pause_s, min(rules.crawl_delay(AGENT) or 0, LONGEST_PAUSE_S))
            time.sleep(max(self._asked_at.get(_place(url), -pause_s) + pause_s - time.monotonic(), 0))
            self._asked_at[_place(url)] = time.monotonic()
            if isinstance(found := self._get(url), Page):
                return found
            address = found
        raise UnavailableError("It redirects too many times. Check its address.")

    def _rules(self, url: Url) -> Protego:
        """As RFC 9309 says: with no file all is allowed, and with one that cannot be read, nothing."""
        if (origin := f"{url.scheme}://{url.netloc}") not in self._robots:
            try:
                text = self.page(f"{origin}/robots.txt", obeys_robots=False).content.decode("utf-8-sig", "replace")
            except UnavailableError:
                text = ""
            except SkippedError as error:
                raise BoxError(f"Its robots.txt cannot be read. {error}") from error
            self._robots[origin] = Protego.parse(text)
        return self._robots[origin]

    def _get(self, url: Url) -> Page | str:
        """Or where it redirects to."""
        auth = self._home.auth if (url.scheme, url.netloc) == (self._home.scheme, self._home.netloc) else None
        headers = urllib3.make_headers(accept_encoding=True, user_agent=AGENT, basic_auth=auth and unquote(auth))
        deadline, content, address = time.monotonic() + LONGEST_PAGE_S, bytearray(), url._replace(auth=None).url
        try:
            with self._pool.request("GET", address, headers=headers, preload_content=False) as response:
                if location := response.get_redirect_location():
                    return urljoin(address, location)
                if response.status != 200:
                    is_passing = response.status >= 500 or response.status in (408, 429)
                    raise (BoxError if is_passing else UnavailableError)(
                        f"It answered {response.status}. Check its address."
                    )
                while block := response.read1(1 << 16):
                    content += block
                    if len(content) > LARGEST_PAGE_BYTES or time.monotonic() > deadline:
                        raise SkippedError(f"It is over {LARGEST_PAGE_BYTES // 10**6} MB, or too slow. Choose another.")
                response.release_conn()
                return Page(address, bytes(content), response.headers.get("Content-Type", "").lower())
        except (HTTPError, ValueError) as error:
            raise BoxError("It cannot be reached. Check its address, and the network.") from error


def _place(url: Url) -> str:
    return f"{url.host}" if url.port in USUAL_PORTS else f"{url.host}:{url.port}"
