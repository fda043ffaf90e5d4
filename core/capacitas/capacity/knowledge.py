"""What an expert knows of the criteria: from sentences to linear constraints on a capacity."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np

from capacitas._util.arrays import Floats
from capacitas._util.errors import InputError
from capacitas._util.wording import listed, quoted
from capacitas.capacity.indices import interaction_weights
from capacitas.capacity.subsets import Subsets
from capacitas.capacity.themes import Blocks
from capacitas.values.names import find

#: How much "more" is, in importance or interaction, unless a sentence ends in "by 0.05".
MARGIN = 0.01
#: Each form of sentence. {a} … {d} are criteria, {A} and {B} lists of them, {x} and {y} numbers.
FORMS = {
    "more": "{a} matters more than {b}",
    "equal": "{a} matters as much as {b}",
    "importance": "the importance of {a} is between {x} and {y}",
    "complementary": "{a} and {b} are complementary",
    "redundant": "{a} and {b} are redundant",
    "independent": "{a} and {b} are independent",
    "interaction": "the interaction of {a} and {b} is between {x} and {y}",
    "more complementary": "{a} and {b} are more complementary than {c} and {d}",
    "more redundant": "{a} and {b} are more redundant than {c} and {d}",
    "alike": "{a} and {b} interact as much as {c} and {d}",
    "apart": "{A} do not interact with {B}",
}
_SIGNS = {"more": 1, "complementary": 1, "redundant": -1}
_SYNONYMS = {
    "the ": "(?:the )?",
    "do not": "do(?:es)? not",
    "matters more": "(?:matters more|is more important)",
    "matters as much": "(?:matters as much|is as important)",
    "are more complementary": "(?:are more complementary|interact more)",
}
_NUMBER = r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:e-?\d+)? ?%?"
_AND = "(?:,? and |, ?)"


@dataclass(frozen=True)
class Claim:
    """``low ≤ I(first) − I(second) ≤ high``, where one criterion's index I is its Shapley value.

    If ``apart``, no set may instead hold criteria of both ``first`` and ``second``. One about a
    theme has neither, and bounds the sum of its ``terms``: indices of sets, each with a sign.
    """

    sentence: str
    first: tuple[int, ...]
    second: tuple[int, ...] = ()
    low: float = -np.inf
    high: float = np.inf
    apart: bool = False
    terms: tuple[tuple[tuple[int, ...], int], ...] = ()

    @property
    def signed_sets(self) -> tuple[tuple[tuple[int, ...], int], ...]:
        """The terms of what it bounds, whether or not it is about a theme."""
        return self.terms or tuple(t for t in ((self.first, 1), (self.second, -1)) if t[0])


@dataclass(frozen=True)
class Knowledge:
    """Claims about the criteria 0 … n − 1."""

    claims: tuple[Claim, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.claims)

    def subsets(self, n: int, k: int) -> Subsets:
        """The sets of up to k criteria that may interact."""
        every = Subsets.up_to(n, k)
        # A criterion of no importance cannot interact either.
        alone = (c for c in self.claims if len(c.first) == 1 and not c.second)
        idle = {claim.first[0] for claim in alone if claim.high == 0}
        allowed = [s for s in every.sets if idle.isdisjoint(s) and self.allows(s)]
        return every if len(allowed) == len(every) else Subsets(n, allowed)

    def allows(self, members: tuple[int, ...]) -> bool:
        """Whether no claim keeps these criteria apart."""
        return not any(
            c.apart and {*members} & {*c.first} and {*members} & {*c.second} for c in self.claims
        )

    def names(self, members: tuple[int, ...]) -> bool:
        """Whether a claim bounds the index of just this set."""
        return any(members in (c.first, c.second) for c in self.claims if not c.apart)

    def rows(self, subsets: Subsets) -> Floats:
        """Constraints ``row · w ≥ 0``. A bound is a share of Σw, so they hold at any scale of w."""
        rows = []
        for claim in (claim for claim in self.claims if not claim.apart):
            index = sum(sign * interaction_weights(subsets, s) for s, sign in claim.signed_sets)
            rows += [index - claim.low] if claim.low > -np.inf else []
            rows += [claim.high - index] if claim.high < np.inf else []
        return np.array(rows).reshape(-1, len(subsets))


def read_knowledge(
    sentences: Sequence[str] | None, criteria: Sequence[str], themes: Blocks | None = None
) -> Knowledge:
    """Sentences in one of the `FORMS`. Names match despite case and spaces, and may be quoted."""
    named: dict[str, tuple[int, ...]] = {name: (i,) for i, name in enumerate(criteria)}
    for theme, members in (themes or {}).items():
        named.setdefault(theme, tuple(map(criteria.index, members)))
    claims = (_read(sentence, list(named)) for sentence in sentences or ())
    return Knowledge(tuple(_of_criteria(claim, list(named.values())) for claim in claims))


def _of_criteria(claim: Claim, members: list[tuple[int, ...]]) -> Claim:
    """A theme's importance, or interaction, is the sum of its ``members``'."""
    sides = [[members[i] for i in side] for side in (claim.first, claim.second)]
    first, second = (tuple(sorted(chain(*side))) for side in sides)
    if any(len({*s}) < len(s) for s in ([first + second] if claim.apart else [first, second])):
        raise InputError(
            f"{quoted(claim.sentence)} names a theme and one of its own criteria. Name two "
            "that do not overlap."
        )
    if claim.apart or len(first + second) == len(claim.first + claim.second):
        return replace(claim, first=first, second=second)
    signed = zip(sides, (1, -1), strict=True)
    terms = ((tuple(sorted(s)), sign) for side, sign in signed if side for s in product(*side))
    return replace(claim, first=(), second=(), terms=tuple(terms))


def example_of(kind: str) -> str:
    """One of the `FORMS`, with letters for criteria."""
    return FORMS[kind].format(a="A", b="B", c="C", d="D", A="A, B", B="C, D", x=0.1, y=0.3)


def _read(sentence: str, criteria: list[str]) -> Claim:
    text = " ".join(sentence.split())
    spellings = (
        r"[\s_]*".join(map(re.escape, re.sub(r"[\s_]+", "", name)))
        for name in sorted(criteria, key=len, reverse=True)
    )
    name = f"['\"]?(?:{'|'.join(spellings)})['\"]?"
    for kind in FORMS:
        if match := _pattern(kind, name, f"{name}(?:{_AND}{name})*").fullmatch(text):
            parts = {key: part for key, part in match.groupdict().items() if part}
            numbers = {key: _number(parts.pop(key)) for key in "xym" if key in parts}
            listing = re.compile(f"({name})(?:{_AND}|$)", re.IGNORECASE)
            named = {
                key: [_position(one, criteria) for one in listing.findall(part)]
                for key, part in parts.items()
            }
            return _claim(sentence, kind, named, numbers)
    for kind in FORMS:
        if match := _pattern(kind, ".+?", ".+?").fullmatch(text):
            for part in (match.groupdict().get(key) or "" for key in "abcdAB"):
                if part and not re.fullmatch(name, part, re.IGNORECASE):
                    for one in re.split(_AND, part):
                        _position(one, criteria)
    examples = "; ".join(map(example_of, FORMS))
    raise InputError(f"{quoted(sentence)} is not understood. Use one of these forms: {examples}.")


def _pattern(kind: str, name: str, names: str) -> re.Pattern[str]:
    form = FORMS[kind] + ("(?: by {m})?" if kind.split()[-1] in _SIGNS else "")
    for words, either in _SYNONYMS.items():
        form = form.replace(words, either)
    slots = dict.fromkeys("abcd", name) | dict.fromkeys("AB", names) | dict.fromkeys("xym", _NUMBER)
    groups = {key: f"(?P<{key}>{slot})" for key, slot in slots.items()}
    return re.compile(form.format(**groups) + r"\.?", re.IGNORECASE)


def _position(name: str, criteria: list[str]) -> int:
    for spelling in (name, name.strip("'\""), name[1:-1]):
        if (position := find(spelling, criteria)) is not None:
            return position
    raise InputError(
        f"The knowledge names {quoted(name)}, which is not a criterion. Use one of "
        f"{listed(criteria, most=12)}, or take that sentence back."
    )


def _number(text: str) -> float:
    value = float(text.strip("% ").replace(",", ".").replace("−", "-"))
    return value / 100 if text.endswith("%") else value


def _claim(
    sentence: str, kind: str, named: dict[str, list[int]], numbers: dict[str, float]
) -> Claim:
    slots = ("aA", "bB") if kind in ("more", "equal", "apart") else ("ab", "cd")
    first, second = (tuple(sorted(i for key in keys for i in named.get(key, []))) for keys in slots)
    overlap = kind == "apart" and set(first) & set(second)
    if overlap or first == second or any(len(set(s)) < len(s) for s in (first, second)):
        raise InputError(f"{quoted(sentence)} names the same thing twice. Name two different ones.")
    if kind == "apart":
        return Claim(sentence, first, second, apart=True)
    if sign := _SIGNS.get(kind.split()[-1]):
        if not 0 <= (margin := numbers.get("m", MARGIN)) <= 1:
            raise InputError(f"In {quoted(sentence)}, the margin must lie between 0 and 1.")
        bounds = (margin, np.inf) if sign > 0 else (-np.inf, -margin)
        return Claim(sentence, first, second, *bounds)
    low, high = numbers.get("x", 0.0), numbers.get("y", 0.0)
    if not (least := 0 if kind == "importance" else -1) <= low <= high <= 1:
        raise InputError(
            f"In {quoted(sentence)}, give the lower bound first, and both between {least} and 1 "
            "(or in per cent, as 20%)."
        )
    return Claim(sentence, first, second, low, high)
