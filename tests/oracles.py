"""Caption decoders that others wrote."""

import ctypes
import re
import subprocess

import ttconv.scc.reader
import ttconv.srt.writer

from hw.line21 import FRAME_S, with_parity


def _text_rows(srt):
    """The rows of each cue."""
    cues = [cue.splitlines()[2:] for cue in re.split(r"\n\n+(?=\d+\n\d\d:)", srt.strip()) if cue]
    return [[re.sub(r"<[^>]*>|\{\\[^}]*\}|\\h", "", row).strip() for row in cue if row.strip()] for cue in cues]


def ttconv_screens(scc):
    return _text_rows(ttconv.srt.writer.from_model(ttconv.scc.reader.to_model(scc)))


def ffmpeg_screens(path):
    srt = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-c:s", "text", "-f", "srt", "-"], text=True)
    return _text_rows(srt.replace("\u2019", "'"))


class _Sliced(ctypes.Structure):
    _fields_ = (("service", ctypes.c_uint32), ("line", ctypes.c_uint32), ("data", ctypes.c_uint8 * 56))


def zvbi_screen(pairs, channel=1):
    """{row number: text} after these pairs. libzvbi has no extended characters, and shows their stand-ins."""
    zvbi = ctypes.CDLL("libzvbi.so.0")
    zvbi.vbi_decoder_new.restype = ctypes.c_void_p
    decoder = ctypes.c_void_p(zvbi.vbi_decoder_new())
    on_caption = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: None)
    zvbi.vbi_event_handler_register(decoder, 4, on_caption, None)
    service, line = (0x20, 21) if channel <= 2 else (0x40, 284)
    for frame, pair in enumerate([*pairs, b" \0"]):  # it redraws only at a space
        sliced = _Sliced(service, line, (ctypes.c_uint8 * 56)(*with_parity(pair)))
        zvbi.vbi_decode(decoder, ctypes.byref(sliced), 1, ctypes.c_double(1 + frame * FRAME_S))
    page, text = ctypes.create_string_buffer(1 << 15), ctypes.create_string_buffer(1 << 13)
    zvbi.vbi_fetch_cc_page(decoder, page, channel, 1)
    length = zvbi.vbi_print_page_region(page, text, len(text), b"UTF-8", 1, 1, 0, 0, 34, 15)
    zvbi.vbi_decoder_delete(decoder)
    rows = text.raw[:length].decode().replace("\u2019", "'").split("\n")
    return {number: row.strip() for number, row in enumerate(rows, 1) if row.strip()}
