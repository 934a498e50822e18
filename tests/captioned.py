"""Caption files as a hurried captioner would make them, and time code by libltc."""

import ctypes
from dataclasses import dataclass

import numpy as np

from firmware.transcripts.timecode import clock

REWORDED_SHARE = 0.25
SHORT_WORDS = {
    "fr": ["le", "la", "les", "un", "une", "des", "ce", "et", "en", "très", "aussi", "mais"],
    "en": ["the", "a", "this", "that", "and", "of", "in", "so", "very", "also", "but", "it"],
}
CUE_WORDS = 10
LTC_RATE = 48_000


@dataclass(frozen=True)
class Captioned:
    srt: str
    reworded: set  # the numbers of those sentences


def reworded(rng, words, others, language):
    """One to three edits. Half of the new words are short ones, which are the hardest to tell by ear."""
    words, original = list(words), list(words)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(max(len(words) - 1, 1))
        new = str(rng.choice(SHORT_WORDS[language] if rng.random() < 0.5 else others))
        match rng.choice(["drop", "drop", "replace", "replace", "add", "swap"]):
            case "drop":
                del words[at : min(at + rng.integers(1, 4), len(words) - 1)]
            case "replace":
                words[at] = new
            case "add":
                words.insert(at, new)
            case "swap":
                words[at : at + 2] = words[at : at + 2][::-1]
    return words if words != original else reworded(rng, words, others, language)


def captioned(texts, spans, language, seed=0, start_s=0):
    """A quarter of the sentences are reworded, and each is 2 to 8 s late."""
    rng, cues, last_s = np.random.default_rng(seed), [], 0
    changed = set(rng.permutation(len(texts))[: round(REWORDED_SHARE * len(texts))].tolist())
    others = [word for text in texts for word in text.split() if word.isalpha()]
    for number, (text, (start, end)) in enumerate(zip(texts, spans, strict=True)):
        words = reworded(rng, text.split(), others, language) if number in changed else text.split()
        first_s = max(start + rng.uniform(2, 8), last_s)
        last_s = first_s + 0.7 * (end - start) + 0.2
        times = start_s + np.linspace(first_s, last_s, len(words) + 1)
        for at in range(0, len(words), CUE_WORDS):
            span = (clock(times[min(edge, len(words))], ",") for edge in (at, at + CUE_WORDS))
            cues.append(f"{len(cues) + 1}\n{' --> '.join(span)}\n{' '.join(words[at : at + CUE_WORDS])}\n")
    return Captioned("\n".join(cues), changed)


def _libltc():
    library = ctypes.CDLL("libltc.so.11")
    library.ltc_encoder_create.restype = library.ltc_decoder_create.restype = ctypes.c_void_p
    return library


def ltc_written(label, frames_a_second, count, user_bits=0):
    """At 48 kHz, and full scale. 29.97 is drop-frame."""
    library, is_pal = _libltc(), frames_a_second == 25
    rates = map(ctypes.c_double, (LTC_RATE, frames_a_second))
    encoder = ctypes.c_void_p(library.ltc_encoder_create(*rates, is_pal, 0))
    library.ltc_encoder_set_timecode(encoder, b"+0000".ljust(9, b"\0") + bytes(label))
    library.ltc_encoder_set_user_bits(encoder, ctypes.c_ulong(user_bits))
    buffer, written = ctypes.create_string_buffer(4096), bytearray()
    for _ in range(count):
        library.ltc_encoder_encode_frame(encoder)
        size = library.ltc_encoder_get_buffer(encoder, buffer)
        written += buffer.raw[:size]
        library.ltc_encoder_inc_timecode(encoder)
    library.ltc_encoder_free(encoder)
    samples = np.frombuffer(written, np.uint8).astype(np.float32) - 128
    return samples / np.abs(samples).max()


def ltc_read(samples, frames_a_second):
    """{label: when it begins}, from 48 kHz."""
    library, found = _libltc(), {}
    decoder = ctypes.c_void_p(library.ltc_decoder_create(round(LTC_RATE / frames_a_second), 64))
    frame, label = ctypes.create_string_buffer(512), ctypes.create_string_buffer(16)
    for first in range(0, len(samples), 4800):
        pcm = np.rint(samples[first : first + 4800].clip(-1, 1) * 32767).astype("<i2")
        library.ltc_decoder_write_s16(decoder, pcm.tobytes(), ctypes.c_size_t(len(pcm)), ctypes.c_longlong(first))
        while library.ltc_decoder_read(decoder, frame):
            library.ltc_frame_to_time(label, frame, 0)
            found[tuple(label.raw[9:13])] = int.from_bytes(frame.raw[16:24], "little", signed=True) / LTC_RATE
    library.ltc_decoder_free(decoder)
    return found
