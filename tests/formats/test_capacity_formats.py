import io
import re

import numpy as np
import pytest
from lxml import etree
from xmcda import schemas

from capacitas import Capacity, DataWarning, InputError, read_capacity
from capacitas.formats.exports import OF_CAPACITY
from tests.helpers import random_capacity

# Each value spells its own set, in units of `UNIT`.
UNIT = 1 / 356
SPELLED = {"a": 1, "b": 2, "c": 3, "d": 4, "ab": 12, "ac": 13, "ad": 14, "bc": 23, "cd": 34}
SPELLED |= {"abd": 124, "abc": 126}
CAPACITY = Capacity.from_mobius({tuple(s): value * UNIT for s, value in SPELLED.items()})


def test_kappalab_gets_sets_by_size_with_the_empty_one_first():
    script = OF_CAPACITY["kappalab"].make(CAPACITY).decode()
    values, n, k = re.search(r"Mobius.capacity\(c\((.*)\), (\d), (\d)\)", script, re.S).groups()
    mobius = np.array(values.split(","), dtype=float) / UNIT
    np.testing.assert_allclose(mobius, [0, 1, 2, 3, 4, 12, 13, 14, 23, 0, 34, 126, 124, 0, 0])
    assert (n, k) == ("4", "3")


def test_fmtools_gets_weights_in_binary_order():
    weights = np.loadtxt(io.BytesIO(OF_CAPACITY["fmtools"].make(CAPACITY)))
    order = [
        "",
        "a",
        "b",
        "ab",
        "c",
        "ac",
        "bc",
        "abc",
        "d",
        "ad",
        "bd",
        "abd",
        "cd",
        "acd",
        "bcd",
        "abcd",
    ]
    np.testing.assert_allclose(weights, [CAPACITY.weight(list(s)) for s in order])


def test_xmcda_is_valid_and_holds_each_set():
    root = etree.fromstring(OF_CAPACITY["xmcda"].make(CAPACITY))
    assert schemas.validate(root, schemas.XMCDA_4_0_0)
    names = {c.get("id"): c.get("name") for c in root.iter("{*}criterion")}
    sets = {
        s.get("id"): "".join(names[i.text] for i in s.iter("{*}criterionID"))
        for s in root.iter("{*}criteriaSet")
    }
    terms = {
        sets[v[0].text]: round(float(v.findtext(".//{*}real")) / UNIT)
        for v in root.iter("{*}criteriaSetValues")
    }
    assert terms == dict.fromkeys(["bd", "acd", "bcd"], 0) | SPELLED


def test_xmcda_2_has_one_value_a_set():
    root = etree.fromstring(OF_CAPACITY["xmcda2"].make(CAPACITY))
    values = root.find("criteriaValues[@mcdaConcept='mobiusCapacity']")
    assert len(values) == 14
    assert [i.text for i in values[6].findall("criteriaSet/element/criterionID")] == ["c1", "c4"]
    assert float(values[6].findtext("value/real")) == 14 * UNIT


def test_odd_names_stay_names_in_every_format(tmp_path):
    names = ['=x"); q("', "ü\\\n<a>", "NA", "1"]
    capacity = Capacity.from_mobius(dict.fromkeys(names, 0.2) | {tuple(names[:2]): 0.2})
    script = OF_CAPACITY["kappalab"].make(capacity).decode("ascii")
    assert re.search(r'^criteria <- c\(("[^"\n]*"(, )?){4}\)$', script, re.M)
    assert len(np.loadtxt(io.BytesIO(OF_CAPACITY["fmtools"].make(capacity)))) == 16
    root = etree.fromstring(OF_CAPACITY["xmcda"].make(capacity))
    assert [c.get("name") for c in root.iter("{*}criterion")] == names
    (tmp_path / "c.csv").write_bytes(OF_CAPACITY["csv"].make(capacity))
    assert read_capacity(tmp_path / "c.csv").mobius() == capacity.mobius()


@pytest.mark.parametrize("k", [1, 2, 4])
def test_a_csv_reads_back_exactly(k, tmp_path):
    capacity = random_capacity(np.random.default_rng(k), 4, k)
    (tmp_path / "c.csv").write_bytes(OF_CAPACITY["csv"].make(capacity))
    assert read_capacity(tmp_path / "c.csv").mobius() == capacity.mobius()


@pytest.mark.parametrize(
    "text",
    [
        "set,mobius\na,0.3\nb,0.5\na+b,0.2\n",
        'My weights\n\nSubset;Möbius\n{};0\n{a};0,3\n{b};0,5\n"{b, a}";0,2\n',
        "coalition,capacity\na,30%\nb,50%\nA + B,100%\n",
    ],
)
def test_a_typed_capacity_is_read(text, tmp_path):
    (tmp_path / "c.csv").write_text(text, "utf-8")
    expected = {("a",): 0.3, ("b",): 0.5, ("a", "b"): 0.2}
    assert read_capacity(tmp_path / "c.csv").mobius() == pytest.approx(expected)


def test_rounding_is_mended_with_a_warning(tmp_path):
    (tmp_path / "c.csv").write_text("criterion,weight\na,0.333\nb,0.333\nc,0.333\n")
    with pytest.warns(DataWarning) as caught:
        assert read_capacity(tmp_path / "c.csv").shapley().tolist() == pytest.approx([1 / 3] * 3)
    assert [one.message.code for one in caught] == ["capacity_mended"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y\n1,2\n", "not a capacity"),
        ("set,mobius\n", "at least one criterion"),
        ("set,mobius\na,0.5\nb,0.9\n", "must weigh 1"),
        ("set,mobius\na,0.2\nb,1.3\na+b,-0.5\n", "not monotone"),
        ("set,mobius\na,half\nb,0.5\n", "'half' in row 2"),
        ("set,mobius\na+b,0.5\nb+a,0.5\n", "given twice"),
        ("set,capacity\na,0.5\na+b,1\n", "needed for all sets"),
    ],
)
def test_a_bad_capacity_is_refused(text, words, tmp_path):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        read_capacity(tmp_path / "c.csv")


def test_too_many_criteria_are_refused_before_any_work():
    capacity = Capacity.from_mobius({f"c{i}": 1 / 40 for i in range(40)})
    assert "at most 31" in OF_CAPACITY["kappalab"].refusal(capacity)
    with pytest.raises(InputError, match="Export it as CSV"):
        OF_CAPACITY["fmtools"].make(capacity)
