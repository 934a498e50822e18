"""Pronunciations from the espeak-ng program, which stays running and answers a line with a line."""

import os
import re
import select
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from decoder_core.adapter.adapter import Language
from decoder_core.errors import DecoderError

VOICES: dict[Language, str] = {"fr": "fr", "en": "en-us"}
LONGEST_WORD = 60  # it cuts a longer line in two
WORDS_AT_ONCE = 50  # few enough that neither pipe can fill
PATIENCE_S = 2.0


class Espeak:
    """For one thread."""

    def __init__(self, language: Language, patience_s: float = PATIENCE_S) -> None:
        self._language, self._patience_s = language, patience_s
        self._process: subprocess.Popen[bytes] | None = None

    def pronounce(self, words: Sequence[str]) -> list[str]:
        """In IPA."""
        try:
            batches = (words[at : at + WORDS_AT_ONCE] for at in range(0, len(words), WORDS_AT_ONCE))
            return [ipa for batch in batches for ipa in self._ask(batch)]
        except OSError as error:
            self.close()
            cause = "is not installed" if isinstance(error, FileNotFoundError) else "does not answer"
            raise DecoderError(f"espeak-ng {cause}, and words need it. Run 'sudo apt install espeak-ng'.") from error

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _ask(self, words: Sequence[str]) -> list[str]:
        self._process = self._process or subprocess.Popen(
            ["espeak-ng", "-q", "-b1", "--ipa", "-v", VOICES[self._language]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # out of Control-C's way; it ends when its input does
        )
        asks, answers = self._process.stdin, self._process.stdout
        assert asks is not None
        assert answers is not None
        # Letters and digits only: it would obey brackets, and answer a full stop with two lines.
        os.write(asks.fileno(), "".join(re.sub(r"[^\w']|_", "", word)[:LONGEST_WORD] + "\n" for word in words).encode())
        reply = b""
        while reply.count(b"\n") < len(words):
            if not (
                select.select([answers], [], [], self._patience_s)[0] and (part := os.read(answers.fileno(), 65536))
            ):
                raise TimeoutError
            reply += part
        return re.sub(r"\([\w-]+\)|-", "", reply.decode(errors="replace")).split("\n")[: len(words)]
