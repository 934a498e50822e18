"""The sound of a word in a language, asked of espeak-ng only once."""

from collections.abc import Sequence

from decoder_core.adapter.adapter import LANGUAGES, Language
from decoder_core.words.espeak import PATIENCE_S, Espeak
from decoder_core.words.sounds import sound_of_ipa, sound_of_letters

MOST_REMEMBERED = 300_000  # in each language; then it starts afresh


class Pronouncer:
    """For one thread."""

    def __init__(self, patience_s: float = PATIENCE_S) -> None:
        self._programs = {language: Espeak(language, patience_s) for language in LANGUAGES}
        self.known: dict[Language, dict[str, str]] = {language: {} for language in LANGUAGES}

    def sounds(self, words: Sequence[str], language: Language) -> list[str]:
        known = self.known[language]
        if len(known) > MOST_REMEMBERED:
            known.clear()
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            for word, ipa in zip(new, self.ipa(new, language), strict=True):
                # Alone, "l'" and "'s" would be read as the names of letters.
                known[word] = sound_of_letters(word) if word.strip("'") != word else sound_of_ipa(ipa)
        return [known[word] for word in words]

    def ipa(self, words: Sequence[str], language: Language) -> list[str]:
        return self._programs[language].pronounce(words)

    def close(self) -> None:
        for program in self._programs.values():
            program.close()
