"""TTML, IMSC, EBU-TT, SMPTE-TT and the older DFXP, through ttconv.

Its model is walked once. Asking it for the screen at each change would take a time that grows with the square.
"""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ttconv import model
from ttconv.imsc import attributes, reader
from ttconv.imsc.namespaces import TTML, TTP
from ttconv.style_properties import DisplayType
from ttconv.style_properties import StyleProperties as Property

from firmware.captions.cues import Cue, Place, Run, Side, Style, height_at, nearest_colour, rows_of
from firmware.errors import BoxError
from firmware.transcripts.timecode import Rate, label_parts
from firmware.transcripts.track import LONGEST_SOURCE, DamagedError, Track

FOREVER_S, HIDDEN = 10**8, -1  # as ends
MOST_CHANGES = 200  # within one paragraph
_OLD_NAMESPACE = re.compile(r"http://www\.w3\.org/2006/(?:04|10)/ttaf1(#style\b)?")
_SIDES: dict[str, Side] = {"start": "left", "end": "right"}


class _Piece(NamedTuple):
    start: float
    end: float
    run: Run


def read(content: bytes) -> Track:
    logging.getLogger("ttconv").setLevel(logging.CRITICAL + 1)
    root = _parsed(content)
    try:
        document = reader.to_model(ElementTree.ElementTree(root))
        paragraphs = (
            list(_paragraphs(document.get_body(), 0, FOREVER_S, {}, None)) if document.get_body() is not None else []
        )
    except Exception as error:  # it lets any kind of error out of a damaged file
        raise DamagedError("is not valid TTML. Export it again.") from error
    kept = (each for pieces, _ in paragraphs for each in pieces if each.start < each.end or each.end == HIDDEN)
    if sum(_letters(piece.run.text) for piece in kept) < _letters_in(root):
        raise DamagedError("has text that is wrongly nested, or timed never to show. Export it again.")
    track = Track([cue for pieces, place in paragraphs for cue in _cues(pieces, place)], document.get_lang())
    if root.get(f"{{{TTP}}}timeBase") == "smpte":
        rate = attributes.FrameRateAttribute.extract(root)
        track.rate = Rate(math.ceil(rate), rate.denominator > 1, root.get(f"{{{TTP}}}dropMode") == "dropNTSC")
        with suppress(BoxError):
            track.start = label_parts(root.findtext(".//{*}documentStartOfProgramme") or "")
    return track


def _parsed(content: bytes) -> ElementTree.Element:
    """In the present namespaces, and with times that ttconv will not pass over in silence."""
    try:
        root = ElementTree.fromstring(content.lstrip(b" \t\r\n"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise DamagedError(f"is not well-formed XML ({error}). Mend that, or export it again.") from error
    for element in root.iter():
        element.tag = _renamed(element.tag if "{" in element.tag else f"{{{TTML}}}{element.tag}")
        element.attrib = {_renamed(name): value for name, value in element.attrib.items()}
    if root.tag != f"{{{TTML}}}tt":
        raise DamagedError("is XML, but not TTML. Export it as TTML.")
    if multiplier := root.get(name := attributes.FrameRateAttribute.frame_rate_multiplier_qn):
        root.set(name, multiplier.replace(":", " "))
    if not [element for element in root.iter() if _mend_times(element)]:
        raise DamagedError("has no times. Use 'captionbox align' to time its text.")
    is_in_ticks = any(each.get(name, "").endswith("t") for each in root.iter() for name in ("begin", "end", "dur"))
    if is_in_ticks and not root.get(attributes.TickRateAttribute.qn):  # ttconv would take them for seconds
        raise DamagedError("has times in ticks, and no ttp:tickRate. Export it again.")
    for parent in (each for each in root.iter() if each.get("timeContainer") != "seq"):
        for child in parent:  # ttconv would cut short, or lose, what is inside one that has a start and no end
            if "begin" in child.attrib and not {"end", "dur"} & child.attrib.keys():
                child.set("dur", f"{FOREVER_S}s")
    return root


def _renamed(name: str) -> str:
    return _OLD_NAMESPACE.sub(lambda old: TTML + "#styling" * bool(old[1]), name) if "ttaf1" in name else name


def _mend_times(element: ElementTree.Element) -> bool:
    """Return whether it has any."""
    names = [name for name in ("begin", "end", "dur") if name in element.attrib]
    for name in names:
        given = element.attrib[name]
        element.set(name, re.sub(r"^(?=\d:)", "0", given.strip().replace(";", ":").replace(",", ".")))
        try:
            attributes.parse_time_expression(attributes.TemporalAttributeParsingContext(), element.get(name), False)
        except ValueError as error:
            raise DamagedError(f"has a time, {given[:30]!r}, that cannot be read. Write 00:01:02.500.") from error
    if "end" in names and element.get("begin") == element.get("end"):
        del element.attrib["end"]
    return bool(names)


def _letters(text: str) -> int:
    return len("".join(text.split()))


def _letters_in(root: ElementTree.Element) -> int:
    holders = [each for each in root.iter() if each.tag in (f"{{{TTML}}}p", f"{{{TTML}}}span")]
    return sum(_letters(text or "") for each in holders for text in [each.text, *(child.tail for child in each)])


def _within(element: Any, start: float, end: float, styles: dict[Any, Any]) -> tuple[float, float, dict[Any, Any]]:
    """Its times and styles, given its parent's."""
    own_end = end if element.get_end() is None else min(start + float(element.get_end()), end)
    own = {name: element.get_style(name) for name in element.iter_styles()}
    if own.get(Property.Display) == DisplayType.none and not [*element.iter_animation_steps()]:
        own_end = HIDDEN
    return start + float(element.get_begin() or 0), own_end, styles | own


def _paragraphs(
    element: Any, start: float, end: float, styles: dict[Any, Any], region: Any
) -> Iterator[tuple[list[_Piece], Place]]:
    region = region if element.get_region() is None else element.get_region()
    if isinstance(element, model.P):
        if region is None:
            region = next((each.get_region() for each in element if each.get_region() is not None), None)
        of_region = {} if region is None else _within(region, 0, 0, {})[2]
        align = _within(element, 0, 0, of_region | styles)[2].get(Property.TextAlign)
        place = Place(
            height_at(_height(of_region, element.get_doc())), _SIDES.get(align.name if align else "", "centre")
        )
        yield list(_pieces(element, start, end, of_region | styles)), place
    else:
        start, end, styles = _within(element, start, end, styles)
        for child in element:
            yield from _paragraphs(child, start, end, styles, region)


def _pieces(element: Any, start: float, end: float, styles: dict[Any, Any]) -> Iterator[_Piece]:
    if isinstance(element, model.Br):
        yield _Piece(start, end, Run("\n"))
    elif isinstance(element, model.Text):
        keeps_lines = element.parent().get_space() == model.WhiteSpaceHandling.PRESERVE
        yield _Piece(start, end, Run(element.get_text().replace("\n", "\n" if keeps_lines else " "), _style(styles)))
    else:
        start, end, styles = _within(element, start, end, styles)
        for child in element:
            yield from _pieces(child, start, end, styles)


def _style(styles: dict[Any, Any]) -> Style:
    colour, slant, lines, weight = map(
        styles.get, (Property.Color, Property.FontStyle, Property.TextDecoration, Property.FontWeight)
    )
    return Style(
        nearest_colour(*colour.components[:3]) if colour else "white",
        bool(slant and slant.name != "normal"),
        bool(lines and lines.underline),
        bool(weight and weight.name == "bold"),
    )


def _height(region: dict[Any, Any], document: Any) -> float:
    """Where in the picture a region's text lies. With no region to speak of, at the foot."""
    origin, extent, align = map(region.get, (Property.Origin, Property.Extent, Property.DisplayAlign))
    if not (origin or align):
        return 1
    wholes = {"px": document.get_px_resolution().height, "c": document.get_cell_resolution().rows}
    top = origin.y.value / wholes.get(origin.y.units.name, 100) if origin else 0
    height = extent.height.value / wholes.get(extent.height.units.name, 100) if extent else 1 - top
    return float(top + height * {"center": 0.5, "after": 1}.get(align.name if align else "", 0))


def _cues(pieces: list[_Piece], place: Place) -> Iterator[Cue]:
    """One for each state of a paragraph whose words come and go. One that never ends is given no length."""
    seen = [piece for piece in pieces if piece.start < piece.end and piece.run.text.strip()]
    changes = sorted({min(time, FOREVER_S) for piece in seen for time in (piece.start, piece.end)})
    if len(changes) > MOST_CHANGES or sum(len(each.run.text.strip()) + 1 for each in pieces) > LONGEST_SOURCE:
        raise DamagedError("has a paragraph with too much in it. Export one for each caption.")
    for start, end in pairwise(changes):
        if rows := rows_of(piece.run for piece in pieces if piece.start <= start < piece.end):
            yield Cue(start, start if end == FOREVER_S else end, rows, place)
