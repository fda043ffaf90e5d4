"""What headers say: their question and item, and the place that they name."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from capacitas.roles.names import words_of
from capacitas.values.names import shared_start
from capacitas.values.vocabulary import TITLES, WORDS, steps_of

_ORDINALS = steps_of(WORDS["ordinals"])
#: Stands for the last place, until it is known how many there are.
LAST = 10_000
_ENDS = dict.fromkeys(WORDS["first_place"], 1) | dict.fromkeys(WORDS["last_place"], LAST)
_NOUN = f"(?:{'|'.join(WORDS['place_nouns'])})"
_ORDINAL = rf"(\d{{1,4}}|{'|'.join(_ORDINALS)})(?:st|nd|rd|th|\.|[ºª°]|er?|ère|ème)?"
_PLACE = re.compile(
    rf"(?:(?:{_NOUN}|no\.?|tied?|[#=t]) ?#?)?{_ORDINAL}(?: {_NOUN})?(?: ?[-–(=].*)?"
)
_AMID_WORDS = re.compile(
    rf"(?<![^\W_])(?:{_NOUN}[ _#:]*(\d{{1,3}})(?: of \d+)?|{_ORDINAL}[ _]{_NOUN})(?![^\W_])",
    re.IGNORECASE,
)
# A header is a question and an item: "Rank these [Tea]", "rank_Tea", "Tea rank", "Q1_2".
_FORMS = (
    r"(?P<question>rank(ing)?|position|label|tag)[_ .:]+(?!.* - |.*\]$)(?P<item>.+)",
    r"(?P<question>.*?)\s*\[(?P<item>.+)\]",
    r"(?P<question>.+) \(choice=(?P<item>.+)\)",
    r"(?P<question>.+) [-–—] (?P<item>.+)",
    r"(?P<item>.+?)[_ .]+\(?(?P<question>rank(ing)?|position|place|choice|preference|points)\)?",
    r"(?P<question>.+\?)/(?P<item>.+)",
    r"(?P<question>.+)/(?P<item>.+)",
    r"(?P<question>.*?)[_ .#]*(?P<item>\d+(st|nd|rd|th)?)",
    r"(?P<question>.+)[_.:](?P<item>.+)",
)


def is_titled(kind: str, header: object) -> bool:
    """Whether a header has one of the vocabulary's words of this kind."""
    return bool(TITLES[kind].search(words_of(header)))


def place_in(text: str) -> int | None:
    """The place that a text such as ``2nd choice``, ``1 (best)``, ``=2`` or ``2-3`` names."""
    text = text.lower().replace("_", " ")
    if match := _PLACE.fullmatch(text):
        return _number(match[1])
    end = re.fullmatch(r"([a-z]+)( (preferred|important|liked|favou?rite|choice|place))?", text)
    return end and _ENDS.get(end[1])


def _number(text: str) -> int:
    return int(text) if text.isdecimal() else _ORDINALS.get(text.lower(), -1) + 1


def places_of(columns: Sequence[str]) -> list[int] | None:
    """The place that each header names, if all name one of their own."""
    amid = [m and _number(m[1] or m[2]) for m in map(_AMID_WORDS.search, columns)]
    for places in ([place_in(item) for item in items_of(columns)], amid):
        if len(named := [place for place in places if place]) == len(set(named)) == len(columns):
            return named
    return None


def split_header(name: str) -> tuple[str, str]:
    """A header's question and item; the question is empty if it is all item."""
    for form in _FORMS:
        if match := re.fullmatch(form, name, re.IGNORECASE):
            return match["question"].strip(), match["item"].strip()
    return "", name


def _question_after(name: str) -> str:
    """Alchemer puts the item first: ``Tea:Rank these``."""
    return name.partition(":")[2].strip()


def stem_of(columns: Sequence[str]) -> str:
    """The whole words with which all the headers start."""
    return re.sub(r"[\W_]*[^\W_]*$", "", shared_start(columns))


def items_of(columns: Sequence[str], title: str = "") -> list[str]:
    """What tells the columns of one question apart."""
    stem = min(columns, key=lambda name: name.count(" - ")).rpartition(" - ")[0] + " - "
    questions, items = zip(*map(split_header, columns), strict=True)
    if len(asked := set(map(_question_after, columns))) == 1 < len(set(questions)) and all(asked):
        return [name.partition(":")[0].strip() for name in columns]
    if title and title not in questions and all(name.startswith(title) for name in columns):
        rests = [name.removeprefix(title).lstrip("?_ .:/-") for name in columns]
        return [re.sub(r"^\[(.*)\]$", r"\1", rest) or title for rest in rests]
    if all(name.startswith(stem) for name in columns):  # An item may hold " - " too.
        return [name.removeprefix(stem) for name in columns]
    shared = len(set(questions)) == 1 and len(set(items)) == len(items)
    return list(items if shared else columns)


def by_question(columns: Sequence[str], apart: Collection[str]) -> dict[str, list[str]]:
    """The headers that share a question, under it. Those ``apart`` join no other question's."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in columns:
        untitled = "place" if _PLACE.fullmatch(name.lower()) else ""
        groups[split_header(name)[0] or untitled].append(name)
    for title in sorted(groups, key=len, reverse=True):
        stem = re.sub(r"( - |[/_])[^/_]*?$", "", title)
        is_cut = groups[title][0] not in apart and (" - " in title or "/" in groups[title][0])
        is_cut &= len(groups[title]) == 1 or " - " in title
        if is_cut and stem != title and len(groups.get(stem, ())) > 1:  # An item with a sign in it.
            members = {*groups[stem], *groups.pop(title)}
            groups[stem] = [name for name in columns if name in members]
    questions = {title: names for title, names in groups.items() if title and len(names) > 1}
    loose = set(columns).difference(*questions.values(), apart)
    for title, run in groupby(columns, _question_after):
        if title and len(names := list(run)) > 1 and loose.intersection(names):
            questions[title] = names
    grouped = {name for names in questions.values() if places_of(names) for name in names}
    numbered: dict[str, list[str]] = defaultdict(list)
    for name in columns:  # As on ballots: Mayor Choice 1 of 5 (024306).
        if name not in grouped and _AMID_WORDS.search(name):
            rest = re.sub(r"\(\d+\)", "", _AMID_WORDS.sub(" ", name, 1))
            numbered[" ".join(rest.split()).strip("-:_ ") or "choice"].append(name)
    return questions | {title: names for title, names in numbered.items() if len(names) > 1}
