"""KenLM's own programs, which `make test` builds."""

import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).parents[1] / "build/kenlm/bin"


def lmplz_command(text, arpa, order=3):
    return [
        PROGRAMS / "lmplz",
        "-o",
        str(order),
        "-S",
        "1G",
        "-T",
        arpa.parent,
        "--discount_fallback",
        "--text",
        text,
        "--arpa",
        arpa,
    ]


def lmplz(text, arpa, order=3):
    subprocess.run(lmplz_command(text, arpa, order), check=True, capture_output=True)
    return arpa


def log_chances(arpa, sentences):
    """Of each word and sentence end."""
    command = [PROGRAMS / "query", "-v", "word", arpa]
    output = subprocess.run(command, input=sentences, text=True, check=True, capture_output=True).stdout
    return [float(word.split()[-1]) for word in output.split("\t") if "=" in word]
