"""Text made from a small grammar, for a topic that nobody writes down.

    sentence: Il fera {temps} {quand}. | Attention {quand} !
    temps: beau | froid
        | très froid
    quand: demain | ce soir |

A rule is a name, a colon and its choices, which may go on over the next lines. A choice may be empty. Sentences
start from the first rule. `#` starts a comment.
"""

import random
import re
from collections.abc import Iterator

from decoder_core.errors import DecoderError

SENTENCES = 3000
MOST_RULES_USED = 100  # in one sentence
LONGEST_CHOICE = 300
_RULE = re.compile(r"([\w-]+)\s*:(.*)")
_USE = re.compile(r"\{([\w-]+)\}")


def generated(grammar: str, name: str) -> str:
    """The same text each time, a sentence a line."""
    rules, rng = _rules(grammar, name), random.Random(0)

    def sentence() -> Iterator[str]:
        waiting, used = [f"{{{next(iter(rules))}}}"], 0
        while waiting:
            before, *use = _USE.split(waiting.pop(), maxsplit=1)
            yield before
            if use:
                waiting += [use[1], rng.choice(rules[use[0]])]
                if (used := used + 1) > MOST_RULES_USED:
                    raise DecoderError(f"{name}: a sentence uses over {MOST_RULES_USED} rules. Let {{{use[0]}}} end.")

    return "".join("".join(sentence()) + "\n" for _ in range(SENTENCES))


def _rules(grammar: str, name: str) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    first_uses: dict[str, int] = {}
    choices = None
    for number, whole_line in enumerate(grammar.splitlines(), 1):
        line = whole_line.partition("#")[0].strip()
        if rule := _RULE.fullmatch(line):
            choices, line = rules.setdefault(rule[1], []), f"|{rule[2]}"
        if line and (choices is None or line[0] != "|" or re.search("[{}]", _USE.sub("", line))):
            raise DecoderError(f"{name}, line {number}: write a rule as 'name: a choice | {{another}} choice'.")
        if line and choices is not None:
            choices += [choice.strip() for choice in line[1:].split("|")]
            if max(map(len, line.split("|"))) > LONGEST_CHOICE:
                raise DecoderError(f"{name}, line {number}: a choice is over {LONGEST_CHOICE} characters. Part it.")
            for used in _USE.findall(line):
                first_uses.setdefault(used, number)
    if missing := [used for used in first_uses if used not in rules]:
        raise DecoderError(f"{name}, line {first_uses[missing[0]]}: there is no rule '{missing[0]}'. Add it.")
    if not rules:
        raise DecoderError(f"{name} has no rule. Write one as 'sentence: a choice | another'.")
    return rules
