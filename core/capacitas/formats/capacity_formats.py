"""A capacity in the files of other programs: kappalab, Rfmtool and pyfmtools, and XMCDA."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from capacitas._util.errors import InputError
from capacitas.capacity.capacity import Capacity, terms_of
from capacitas.capacity.subsets import Subsets, count_coefficients

_DECK = "http://www.decision-deck.org"
_MOST_VALUES = 2**20
# kappalab holds a set in the bits of one integer.
_MOST_KAPPALAB_CRITERIA = 31
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_for_kappalab(capacity: Capacity) -> None:
    """Refuse a capacity that kappalab cannot hold."""
    if (n := len(capacity.criteria)) > _MOST_KAPPALAB_CRITERIA:
        raise InputError(
            f"kappalab takes at most {_MOST_KAPPALAB_CRITERIA} criteria, and this capacity has "
            f"{n}. Export it as CSV or XMCDA."
        )


def check_for_fmtools(capacity: Capacity) -> None:
    """Refuse a capacity whose sets are too many to list."""
    _check_count(2 ** len(capacity.criteria), "Rfmtool and pyfmtools")


def kappalab_script(capacity: Capacity) -> bytes:
    """An R script. Sets go by size and then lexicographically, the empty one first."""
    check_for_kappalab(capacity)
    n, mobius = len(capacity.criteria), _every_term(capacity)
    k, rows = max(map(len, mobius)), []
    for size in range(k + 1):
        terms = [repr(m) for members, m in {(): 0.0, **mobius}.items() if len(members) == size]
        rows += ["  " + ", ".join(terms[start : start + 4]) for start in range(0, len(terms), 4)]
    values = ",\n".join(rows)
    script = f"""\
# A capacity from Capacitas, as Moebius values: the empty set, single criteria, pairs, and so on.
# It takes utilities from 0 to 1, more being better, in the order of `criteria`.
library(kappalab)

criteria <- c({", ".join(map(_r_string, capacity.criteria))})
mobius <- Mobius.capacity(c(
{values}
), {n}, {k})

print(setNames(Shapley.value(mobius), criteria))
# The score of one option: Choquet.integral(mobius, utilities). The set function: zeta(mobius).
"""
    return script.encode()


def fmtools_text(capacity: Capacity) -> bytes:
    """μ of all 2^n sets, one a line, in binary order: ∅, 1, 2, 12, 3, 13, …"""
    check_for_fmtools(capacity)
    n, (subsets, mobius) = len(capacity.criteria), terms_of(capacity)
    weights = np.clip(subsets.set_function(mobius), 0, 1)
    weights[-1] = 1
    lines = [
        "# A capacity from Capacitas: each set's weight, in binary order (0, 1, 2, 12, 3, ...).",
        *(f"# Criterion {i}: {_r_string(name)}" for i, name in enumerate(capacity.criteria, 1)),
        f'# R:      v <- scan(FILE, comment.char = "#"); fm.Choquet(utilities, v, fm.Init({n}))',
        f"# Python: v = numpy.loadtxt(FILE); fm.Choquet(utilities, v, fm.fm_init({n}))",
        *map(repr, weights.tolist()),
    ]
    return ("\n".join(lines) + "\n").encode()


def xmcda_document(capacity: Capacity) -> bytes:
    """XMCDA 4: the Möbius value of each set of criteria."""
    root = _root("xmcda", {"xmlns": f"{_DECK}/2021/XMCDA-4.0.0"}, capacity)
    sets = SubElement(root, "criteriaSets")
    values = SubElement(root, "criteriaSetsValues", mcdaConcept="mobiusCapacity")
    for members, mobius in _every_term(capacity).items():
        name = "set_" + "_".join(str(i + 1) for i in members)
        _add_members(SubElement(sets, "criteriaSet", id=name), members)
        entry = SubElement(values, "criteriaSetValues")
        SubElement(entry, "criteriaSetID").text = name
        SubElement(SubElement(SubElement(entry, "values"), "value"), "real").text = repr(mobius)
    return _xml(root)


def xmcda2_document(capacity: Capacity) -> bytes:
    """The same in XMCDA 2, as diviz and RXMCDA read it."""
    root = _root("xmcda:XMCDA", {"xmlns:xmcda": f"{_DECK}/2009/XMCDA-2.0.0"}, capacity)
    values = SubElement(root, "criteriaValues", mcdaConcept="mobiusCapacity")
    for members, mobius in _every_term(capacity).items():
        entry = SubElement(values, "criterionValue")
        _add_members(SubElement(entry, "criteriaSet"), members)
        SubElement(SubElement(entry, "value"), "real").text = repr(mobius)
    return _xml(root)


def _every_term(capacity: Capacity) -> dict[tuple[int, ...], float]:
    """The Möbius values of all sets up to the largest that is stored, zeros included."""
    stored, mobius = terms_of(capacity)
    _check_count(count_coefficients(stored.n, stored.k), "this format")
    values = dict(zip(stored.sets, mobius.tolist(), strict=True))
    return {members: values.get(members, 0.0) for members in Subsets.up_to(stored.n, stored.k).sets}


def _check_count(count: int, what: str) -> None:
    if count > _MOST_VALUES:
        raise InputError(
            f"For {what}, this capacity would take {count:,} values, and the limit is "
            f"{_MOST_VALUES:,}. Export it as CSV, which holds only the sets that interact."
        )


def _r_string(text: str) -> str:
    """In ASCII, so that it reads the same in any locale."""
    escaped = re.sub(r'[^ -~]|["\\]', lambda mark: f"\\U{{{ord(mark[0]):x}}}", text)
    return f'"{escaped}"'


def _root(tag: str, namespace: dict[str, str], capacity: Capacity) -> Element:
    root = Element(tag, namespace)
    criteria = SubElement(root, "criteria")
    for i, name in enumerate(capacity.criteria, 1):
        SubElement(criteria, "criterion", id=f"c{i}", name=_NOT_IN_XML.sub(" ", name))
    return root


def _add_members(criteria_set: Element, members: tuple[int, ...]) -> None:
    for i in members:
        SubElement(SubElement(criteria_set, "element"), "criterionID").text = f"c{i + 1}"


def _xml(root: Element) -> bytes:
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True)) + b"\n"
