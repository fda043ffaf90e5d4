import pandas as pd
import pytest

from capacitas import InputError
from capacitas.study.names import option_labels
from capacitas.study.options.judgements import JudgementReader

READER = JudgementReader(pd.Index(["Acme, Inc", "Böhm", "C=1", "Dart"]))


@pytest.mark.parametrize(
    "text",
    [
        "Acme, Inc > Böhm = C=1 > Dart\n",
        "Statements\nacme,inc is better than BÖHM\nBöhm is as good as C=1.\nDart < C=1\n",
        "Acme, Inc>Böhm; Böhm~C=1; C=1>Dart",
        'a,relation,b\n"Acme, Inc",>,Böhm\nBöhm,\'=,C=1\nDart,worse,C=1\n',
        "Acme, Inc;>;Böhm\r\nBöhm;=;C=1\r\nC=1;>;Dart\r\n",
        'My list\n\nnote,name,rank\nx,Dart,4\n,Böhm,2\n,C=1,2\n,"Acme, Inc",1\n',
        'Rank,Name\n4,Dart\n2,Böhm\n2,C=1\n1,"Acme, Inc"\n',
    ],
)
def test_each_form_gives_the_same_statements(text):
    assert READER.from_file(text.encode()) == [(0, 1, False), (1, 2, True), (2, 3, False)]


def test_better_and_worse_go_by_the_header():
    assert READER.from_file(b"Worse,note,Better\nDart,x,C=1\n") == [(2, 3, False)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Dart > Böhm\nDirt > Böhm\n", "row 2: There is no option 'Dirt'. Did you mean 'Dart'"),
        ("Dart >= Böhm\n", "row 1: In 'Dart >= Böhm', '>=' leaves open"),
        ("Dart,>=,Böhm\nDart,>,C=1\n", "row 1: In 'Dart >= Böhm', '>=' leaves open"),
        ("Dart > dart\n", "with itself"),
        ("Dart,Böhm\n", "No statements were found"),
        ("better,worse\n", "no statement under it"),
        ("name,rank\nDart,first\nBöhm,2\n", "row 2"),
        ("Dart > Böhm\nBöhm\nDart > C=1\n", "compares nothing"),
    ],
)
def test_faults_are_named(text, words):
    with pytest.raises(InputError, match=words):
        READER.from_file(text.encode())


def test_options_without_a_name_of_their_own_are_told_apart():
    names = pd.Series(["a", "b", None, "b"], [2, 3, 4, 5])
    assert option_labels(names.index, names).tolist() == ["a", "b (row 3)", "row 4", "b (row 5)"]


def test_a_repeated_line_counts_once_and_each_row_of_a_table_of_votes_counts():
    text = "Dart > Böhm\nBöhm < Dart\nBöhm = C=1\nC=1 = Böhm\nDart > Böhm"
    once = [(3, 1, False), (1, 2, True)]
    assert READER.from_text(text) == READER.from_file(text.encode()) == once
    assert len(READER.from_file(b"winner,loser\nDart,C=1\nDart,C=1\nC=1,Dart\n")) == 3
