"""FFmpeg reads a cut-off WAV, AVI, W64, CAF or Ogg file as if it were merely shorter. Their framing shows the cut."""

from pathlib import Path

HEADER_BYTES = 8192
UNKNOWN_RIFF_SIZE = 0x7FFF_0000  # a recorder writing to a pipe gives about 2 or 4 GB
RIFF_SLACK = 64  # writers disagree on whether to count padding and the header
LONGEST_OGG_PAGE = 65_307
OGG_LAST_PAGE = 0x04


def ends_abruptly(path: Path) -> bool:
    if not path.is_file():
        return False
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(HEADER_BYTES)
        if head.startswith(b"RIFF"):
            return size + RIFF_SLACK < int.from_bytes(head[4:8], "little") < UNKNOWN_RIFF_SIZE
        if head.startswith(b"riff"):
            return size + RIFF_SLACK < int.from_bytes(head[16:24], "little", signed=True) < 2**62
        if head.startswith(b"caff"):
            return size < int.from_bytes(head.partition(b"data")[2][:8], signed=True)
        if head.startswith(b"OggS"):
            file.seek(max(size - LONGEST_OGG_PAGE, 0))
            return not _is_whole_last_page(file.read().rpartition(b"OggS\0")[2])
    return False


def _is_whole_last_page(page: bytes) -> bool:
    """`page` starts at its flags; byte 21 counts the segments, whose lengths follow."""
    if len(page) < 22 or not page[0] & OGG_LAST_PAGE:
        return False
    return len(page) >= 22 + page[21] + sum(page[22 : 22 + page[21]])
