"""Which of a row's blocks was chosen: by its name, its number, a tick, or one of its values."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from capacitas._util.arrays import Bools, Floats, Ints
from capacitas._util.errors import Ambiguity, InputError
from capacitas._util.wording import listed, quoted
from capacitas.roles.names import is_called, words_of
from capacitas.roles.sets import says_no
from capacitas.tables.layouts.blocks import Blocks, numbered
from capacitas.values.missing import maybe_missing
from capacitas.values.names import find, folded
from capacitas.values.numbers import read_numbers

#: In place of a block's position. The answer "none of these" comes after the last block.
UNANSWERED = -1
_MOST_UNKNOWN, _MOST_ORDERED, _MOST_OFFERED = 0.02, 6, 6


def places_of(answers: pd.Series, labels: Sequence[str]) -> Ints | None:
    """Each answer's block, with numbers in the blocks' order; None if they mean no blocks."""
    codes, texts = pd.factorize(answers.str.removesuffix(".0"))
    if len(texts) > 3 * len(labels) + 10:
        return None
    counts = dict(zip(texts, np.bincount(codes), strict=True))
    numbers = {n[1]: i for i, label in enumerate(labels) if (n := numbered(label))}
    if len(numbers) < len(labels):
        numbers = {i + 1: i for i in range(len(labels))}
    last = max(numbers)
    has_zeros = 0 not in numbers and counts.get("0", 0) >= 0.1 * len(codes)
    if has_zeros and str(last - 1) in counts and str(last) not in counts:
        numbers = {number - 1: i for number, i in numbers.items()}
    numbers[max(numbers) + 1] = len(labels)

    def place(text: str, is_gap: bool) -> int | None:
        if (named := named_block(text, labels)) is not None:
            return named
        if is_called(text, "none_option"):
            return len(labels)
        if is_gap or text in ("-1", "-9", "-99", "99"):
            return UNANSWERED
        number = numbered(text)
        return numbers.get(number[1], None if number[1] else UNANSWERED) if number else None

    places = list(map(place, texts, maybe_missing(pd.Series(texts))))
    spare = set(range(len(labels))) - set(places)
    if len(spare) == places.count(None) == 1 and are_named(answers, labels):  # SM and Swissmetro.
        places[places.index(None)] = spare.pop()
    if np.array([p is None for p in places])[codes].mean() > _MOST_UNKNOWN:
        return None
    return np.array([UNANSWERED if p is None else p for p in places])[codes]


def named_block(answer: str, labels: Sequence[str]) -> int | None:
    """The one whose name, unless that is a number, the answer is or holds."""
    words = f" {words_of(answer)} "
    names = {i: label for i, label in enumerate(labels) if not numbered(label)}
    same = [i for i, name in names.items() if folded(name) == folded(answer)]
    named = same or [i for i, name in names.items() if f" {words_of(name)} " in words]
    return named[0] if len(named) == 1 else None


def are_named(answers: pd.Series, labels: Sequence[str]) -> bool:
    """Whether the answers go by the blocks' names, and not by numbers."""
    return any(named_block(answer, labels) is not None for answer in answers.unique())


def places_among(matches: Bools) -> Ints | None:
    """From a column for each block, of which nearly every row has one that is true."""
    is_one = matches.sum(axis=1) == 1
    return np.where(is_one, matches.argmax(axis=1), UNANSWERED) if is_one.mean() >= 0.8 else None


def as_numbers(cells: pd.DataFrame) -> Floats:
    """Numbers as they are, and a number far above them for each text. NaN for a gap."""
    codes, texts = pd.factorize(cells.to_numpy(dtype=object).ravel())
    distinct = pd.Series(texts, dtype="str")
    values = read_numbers(distinct).values(".")
    values = np.where(np.isnan(values), 1e9 + np.arange(len(values)), values)
    return np.where(maybe_missing(distinct), np.nan, values)[codes].reshape(cells.shape)


def leanings(blocks: Blocks, cells: pd.DataFrame, places: Ints) -> Floats:
    """By attribute, answer and block: the z of the answer's correlation with that column."""

    def standard(values: Floats) -> Floats:
        frame = pd.DataFrame(values)
        return ((frame - frame.mean()) / frame.std().replace(0, np.nan)).fillna(0).to_numpy()

    picks = standard(1.0 * (places[:, None] == np.arange(len(blocks.labels))))
    is_off = _not_offered(blocks, cells)
    columns = (as_numbers(blocks.of(item, cells)) for item in blocks.attributes)
    by_item = [picks.T @ standard(np.where(is_off, np.nan, values)) for values in columns]
    return np.asarray(np.array(by_item) / len(cells) ** 0.5)


def keep_to_offer(blocks: Blocks, cells: pd.DataFrame, places: Ints) -> bool:
    """Whether no answer falls on an option that was not on offer, though by chance many would."""
    is_off, picks = _not_offered(blocks, cells), places[:, None] == np.arange(len(blocks.labels))
    return bool(is_off.sum(axis=0) @ picks.mean(axis=0) > 10 and not (is_off & picks).any())


def _not_offered(blocks: Blocks, cells: pd.DataFrame) -> Bools:
    offer = next((item for item in blocks.items if is_called(item, "on_offer")), None)
    return np.column_stack([says_no(column) for _, column in blocks.of(offer, cells).items()])


def order_of(
    blocks: Blocks, cells: pd.DataFrame, places: Ints, column: str, *, is_open: bool
) -> Ints:
    """The block that each number means: the next in the file, unless the data speaks against it.

    Where that ``is_open`` from the start, only what was on offer can settle it.
    """
    count = len(blocks.labels)
    by_name = sorted(range(count), key=blocks.labels.__getitem__)
    few = permutations(range(count)) if count <= _MOST_ORDERED else [range(count), by_name]
    orders, answers = np.array(list(few)), np.arange(count)
    not_offered = 1 * (places == answers[:, None]) @ _not_offered(blocks, cells)
    clashes = not_offered[answers, orders].sum(axis=1)
    orders = np.unique(orders[clashes <= clashes.min() + 0.002 * len(places)], axis=0)
    # Under the right order, an attribute draws or repels in the same way for every option.
    fits = (leanings(blocks, cells, places)[:, answers, orders].sum(axis=2) ** 2).sum(
        axis=0
    ) / count
    spots = ([cells.columns.get_loc(n) for n in blocks.items[i] if n] for i in blocks.attributes)
    is_open = is_open or not all(np.all(np.diff(np.array(spot)) > 0) for spot in spots)
    is_as_listed = (orders[0] == answers).all() and fits[0] + 10 >= fits.max() / 1.5
    if len(orders) == 1 or (is_as_listed and not is_open):
        return np.asarray(orders[0])
    likeliest = orders[np.argsort(-fits.round(6), kind="stable")][:_MOST_OFFERED]
    named = [[blocks.labels[i] for i in order] for order in likeliest]
    raise Ambiguity(
        f"The file does not show which options the numbers in {quoted(column)} stand for, from the "
        "lowest on.",
        "option_order",
        {",".join(labels): ", then ".join(labels) for labels in named},
    )


def given_order(text: str, labels: Sequence[str]) -> Ints:
    """The same from the user's list."""
    order = [find(name.strip(), labels) for name in text.split(",")]
    if len(order) != len(labels) or set(order) != set(range(len(labels))):
        raise InputError(
            f"The order of the options must list {listed(labels, most=12)}, each once and with "
            f"commas between them; not {quoted(text)}."
        )
    return np.array(order)
