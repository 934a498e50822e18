"""What is new in a feed, a site or a folder."""

import codecs
import html
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, date
from email.message import Message
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import feedparser
import lxml.html
from lxml.etree import ParserError

from firmware.errors import BoxError
from firmware.words.documents import content_of, day_in, is_readable
from provisioning.night.extraction import Raw, digest_of
from provisioning.night.web import Page, SkippedError, Web
from provisioning.server.settings import SourceSettings

WHOLE_ARTICLE_CHARACTERS = 1200  # with less, a feed's entry is taken for a summary
MOST_FAULTS_IN_A_ROW = 5


class Crawl:
    def __init__(self, source: SourceSettings, is_seen: Callable[[str], bool], base: Path) -> None:
        self._source, self._is_seen, self._base = source, is_seen, base
        self._faults_in_a_row = self._pages = 0
        self.skipped: list[str] = []

    def __iter__(self) -> Iterator[Raw]:
        if self._source.folder:
            return self._of_folder(self._base / self._source.folder.expanduser())
        web = Web(self._source)
        return (
            self._of_feed(web, self._source.feed) if self._source.feed else self._of_site(web, str(self._source.site))
        )

    def _of_feed(self, web: Web, address: str) -> Iterator[Raw]:
        page = web.page(address)
        feed = feedparser.parse(
            io.BytesIO(page.content), response_headers={"content-location": page.url, "content-type": page.kind}
        )
        if not feed.get("version"):
            raise BoxError("It is not an RSS or Atom feed. Check its address, or give it as 'site'.")
        for entry in feed.entries:
            body = max([entry.get("summary", ""), *(each.value for each in entry.get("content", []))], key=len)
            link, title = entry.get("link", ""), entry.get("title") or " "
            if "html" in entry.get("title_detail", {}).get("type", ""):
                title = html.unescape(re.sub(r"<[^<>]*>", "", title)) or " "
            if self._is_seen(mark := self._mark(f"{link} {entry.get('id', title)}")):
                continue
            dated = entry.get("published_parsed") or entry.get("updated_parsed")
            raw = Raw(
                mark,
                "page.html",
                body,
                title,
                date(*dated[:3]) if dated and MINYEAR < dated[0] <= MAXYEAR else None,
                [tag.term or "" for tag in entry.get("tags", [])],
            )
            if len(body) < WHOLE_ARTICLE_CHARACTERS and web.is_allowed(link):
                if self._pages >= self._source.most_pages:
                    return
                if (whole := self._page(web, link)) and whole.content:
                    raw = raw._replace(content=_decoded(whole), title="")
                elif self._faults_in_a_row:
                    continue
            yield raw

    def _of_site(self, web: Web, address: str) -> Iterator[Raw]:
        """A page whose links are followed is fetched every night. Any other is fetched once."""
        waiting, met = deque([(address, 0)]), {address}
        while waiting and self._pages < self._source.most_pages:
            link, depth = waiting.popleft()
            is_new = not self._is_seen(mark := self._mark(link))
            if not is_new and depth == self._source.depth:
                continue
            page = self._page(web, link) if depth else web.page(link)
            if is_new and page:
                yield Raw(mark, "page.html", _decoded(page))
            for found in _links(page) if page and depth < self._source.depth else []:
                if found not in met and web.is_allowed(found):
                    met.add(found)
                    waiting.append((found, depth + 1))

    def _of_folder(self, folder: Path) -> Iterator[Raw]:
        if not folder.is_dir():
            raise BoxError("There is no such folder. Check its name, and that it is mounted.")
        for path in sorted(folder.rglob("[!.~]*")):
            try:
                if path.is_file() and is_readable(path) and path.resolve().is_relative_to(folder.resolve()):
                    found = path.stat()
                    if not self._is_seen(mark := self._mark(f"{path} {found.st_size} {found.st_mtime_ns}")):
                        day = day_in(path.name) or date.fromtimestamp(found.st_mtime)
                        yield Raw(
                            mark, path.name, content_of(path), day=day, labels=path.relative_to(folder).parts[:-1]
                        )
            except (BoxError, OSError) as error:
                self.skipped.append(str(error))

    def _mark(self, what: str) -> str:
        """It is read again if a setting changes that bears on what is kept of it."""
        return digest_of(f"{what} {self._source.baseline} {self._source.hosts}")

    def _page(self, web: Web, link: str) -> Page | None:
        self._pages += 1
        try:
            page, self._faults_in_a_row = web.page(link), 0
        except BoxError as error:
            self.skipped.append(f"{link.partition('?')[0][:200]}: {error}")
            self._faults_in_a_row = 0 if isinstance(error, SkippedError) else self._faults_in_a_row + 1
            if self._faults_in_a_row >= MOST_FAULTS_IN_A_ROW:
                raise
            return None
        return page if "html" in page.kind or not page.kind else Page(page.url, b"", "")


def _decoded(page: Page) -> bytes | str:
    """With no charset in its header, trafilatura finds it."""
    (header := Message())["Content-Type"] = page.kind
    with suppress(LookupError):
        charset = codecs.lookup(header.get_content_charset() or "?").name
        # As browsers do, since Windows' wider set has the French apostrophe and œ.
        return page.content.decode("cp1252" if charset in ("iso8859-1", "ascii") else charset, "replace")
    return page.content


def _links(page: Page) -> Iterator[str]:
    with suppress(ParserError, ValueError):
        text = _decoded(page)
        content, encoding = (text.encode(), "utf-8") if isinstance(text, str) else (text, None)
        tree = lxml.html.document_fromstring(content, lxml.html.HTMLParser(encoding=encoding))
        base = urljoin(page.url, tree.xpath("string(//base/@href)").strip())
        for link in tree.xpath("//a/@href"):
            with suppress(ValueError):
                yield urldefrag(urljoin(base, link.strip())).url
