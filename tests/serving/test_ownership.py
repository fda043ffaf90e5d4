"""A study owns all that is in it: nothing of it is lost, and Forget leaves nothing of it."""

import gzip
import json
import os
import random
import time
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from pyarrow import feather

from capacitas import ChoquetRanker, InputError
from capacitas.choquet.estimators.ranker import fitted_model
from capacitas.formats import store
from capacitas.formats.saved import model_bytes, open_saved, study_bytes
from capacitas.serving.visitors import Limits, Visitors
from capacitas.study.samples import samples
from capacitas.study.uploads import Upload
from capacitas.tables.reader import table_from_bytes, table_from_file
from capacitas.values.corrections import Correction
from tests.helpers import FIXTURES, INPUTS, ROOT, table_of

pytestmark = pytest.mark.filterwarnings("ignore::capacitas.DataWarning")
ME = "a" * 64
SPRING, SUMMER = (FIXTURES / "studies" / f"{name}.csv" for name in ("spring", "summer"))


@pytest.fixture
def start(tmp_path):
    """Each call is a server of its own on the same folder, and gives one browser's visit."""
    return lambda **limits: Visitors(Limits(folder=tmp_path, **limits)).visit(ME, is_local=True)


def stored_text(folder):
    texts = []
    for content in (path.read_bytes() for path in folder.rglob("*") if path.is_file()):
        if content.startswith(b"ARROW1"):
            texts.append(feather.read_feather(store.pa.BufferReader(content)).to_csv())
        else:
            texts.append(
                (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content).decode()
            )
    return "\n".join(texts)


def fit(visit):
    visit.options.change_settings(scaling="minmax", k=1, C=10)
    return visit.options.fitting(measure=False).run()


def scoring(visit, name, content):
    visit.uploads["other"] = upload = Upload(name, content, is_later=True)
    upload.read()
    return upload


def titles(visit):
    return sorted(entry.title for entry in visit.studies())


@pytest.mark.parametrize("afresh", [False, True])
def test_files_of_one_name_are_both_kept_and_forgetting_one_leaves_nothing(start, tmp_path, afresh):
    (visit := start()).use_table(table_from_bytes(SPRING.read_bytes(), "export.csv"))
    first, model = visit.identity, model_bytes(fit(visit).model)
    visit.use_table(table_from_bytes(SUMMER.read_bytes(), "export.csv"))
    if afresh:
        visit.start_afresh()
    visit.save()
    second, later = visit.identity, start()
    assert [entry.identity for entry in later.studies()] == [first]
    later.reopen(first)
    assert model_bytes(later.options.model) == model
    visit.forget(first)
    later.save()
    assert (visit.identity, visit.previous, visit.options.fit) == (second, None, None)
    assert later.title is None and "deleted elsewhere" in later.notice
    assert "Firm 001" not in stored_text(tmp_path) and "Firm 2801" in stored_text(tmp_path)


def test_a_sample_keeps_nothing_of_the_one_before(start, tmp_path):
    visit, (one, another) = start(), [s for s in samples(ROOT / "sample_data") if s.costs][:2]
    one.open(visit)
    visit.stop()
    fit(visit)
    first, columns = visit.identity, set(visit.table.frame.columns)
    another.open(visit)
    visit.stop()
    fit(visit)
    visit.forget(first)
    visit.save()
    gone = {f'"{name}"' for name in columns - set(visit.table.frame.columns)}
    assert gone and not [text for text in (*gone, one.file.name) if text in stored_text(tmp_path)]


def test_an_opened_model_is_a_study_of_its_own_and_keeps_what_it_scores(start):
    (visit := start()).use_table(table_from_file(SUMMER))
    other = model_bytes(fit(visit).model)
    visit.use_table(table_from_file(SPRING))
    first, fitted = visit.identity, model_bytes(fit(visit).model)
    visit.open(open_saved(other, "model.json"))
    scoring(visit, "later.csv", SPRING.read_bytes()).answer("a question", 1000.0)
    visit.save()
    later = start()
    assert (later.title, later.table, model_bytes(later.study.model)) == ("model.json", None, other)
    upload = later.uploads["other"]
    assert (upload.table.title, upload.answers) == ("later.csv", {"a question": 1000.0})
    later.close()
    assert titles(later) == ["model.json", "spring.csv", "summer.csv"]
    later.reopen(first)
    assert model_bytes(later.options.model) == fitted and not later.uploads


def test_an_opened_label_ranker_comes_back(start):
    content = (FIXTURES / "saved" / "2" / "labels_linear.json").read_bytes()
    (visit := start()).open(open_saved(content, "ranker.json"))
    visit.save()
    assert model_bytes(start().study.model) == model_bytes(visit.labels.model)


def test_the_other_jobs_settings_are_saved_too(start):
    (visit := start()).use_table(table_from_file(INPUTS / "quarter.csv"))
    visit.options.change_settings(k=3)
    visit.choose_row_kind("labels")
    visit.save()
    assert start().options.settings.k == 3


def test_comparisons_are_gathered_from_the_kept_studies(start):
    visit = start()
    for rows in (40, 50, 60):
        frame = pd.read_csv(SPRING)[["Price", "Service", "Grade"]].dropna()[:rows]
        visit.use_table(table_of(frame, f"{rows}.csv"))
        visit.options.splits, visit.options.max_k = 2, 1
        visit.options.change_settings(scaling="minmax", C=10)
        visit.options.comparing().run()
    visit.save()
    later = start()
    assert sorted(run.title for run in later.comparisons()) == ["40.csv", "50.csv", "60.csv"]
    later.forget(next(entry.identity for entry in later.studies() if entry.rows == 40))
    assert [run.title for run in later.comparisons()] == ["50.csv", "60.csv"]


def two_servers(start):
    (first := start()).use_table(table_from_file(SPRING))
    first.save()
    return first, start()


def test_two_servers_take_up_each_others_edits(start):
    first, second = two_servers(start)
    for visit, other, column in ((first, second, "Price"), (second, first, "Service")):
        visit.options.edit_column(column, role="ignored")
        visit.save()
        other.save()
    assert set(first.options.described.choices) == {"Price", "Service"} and not first.studies()


def test_edits_that_two_servers_make_at_once_are_both_kept(start):
    first, second = two_servers(start)
    first.options.edit_column("Price", role="ignored")
    second.options.edit_column("Service", role="ignored")
    first.save()
    second.save()
    kept_studies = start().store
    kept = [
        list(kept_studies.load(e.identity).options.described.choices)
        for e in kept_studies.entries()
    ]
    assert sorted(kept) == [["Price"], ["Service"]] and "Both versions" in second.notice


@pytest.mark.parametrize("leaves", [False, True])
def test_a_save_is_tried_again_until_it_holds(start, monkeypatch, leaves):
    def held(*_, **__):
        raise PermissionError(13, "The file is in use")

    (visit := start()).use_table(table_from_file(SPRING))
    visit.save()
    first = visit.identity
    visit.options.edit_column("Price", role="ignored")
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_file", held)
        for file in (SUMMER, INPUTS / "quarter.csv") if leaves else ():
            visit.use_table(table_from_file(file))
        for _ in range(3):
            visit.save()
        assert "in use" in visit.fault and not visit.can_come_back
    visit.save()
    assert visit.fault is None and visit.can_come_back
    assert "Price" in start().store.load(first).options.described.choices


def test_a_server_waits_for_another_that_is_writing(start, monkeypatch):
    for clock in (time.monotonic, time.perf_counter):  # A second takes a millisecond.
        monkeypatch.setattr(time, clock.__name__, lambda real=clock: 1000 * real())
    (visit := start()).use_table(table_from_file(SPRING))
    with start().store.shared.lock():
        visit.save()
    assert "Another server is holding it" in visit.fault and not visit.store.entries()


def test_with_no_days_to_keep_earlier_studies_are_forgotten_or_expire(start, tmp_path):
    (visit := start()).use_table(table_from_file(SUMMER))
    old = visit.store.folder / visit.identity
    visit.use_table(table_from_file(SPRING))
    visit.save()
    later, before = start(keep_days=0), stored_text(tmp_path)
    later.options.edit_column("Price", role="ignored")
    later.save()
    assert stored_text(tmp_path) == before
    later.forget(later.identity)
    assert "Firm 001" not in stored_text(tmp_path) and titles(later) == ["summer.csv"]
    os.utime(old, (0, time.time() - 31 * 86_400))
    Visitors(Limits(folder=tmp_path, keep_days=0)).tend()
    assert not old.exists()


def test_studies_that_are_left_in_memory_count_towards_its_limit(tmp_path):
    visitors = Visitors(Limits(folder=tmp_path, keep_days=0, memory_mb=0.01))
    visit = visitors.visit(ME, is_local=True)
    for file in (SPRING, SUMMER):
        visit.use_table(table_from_file(file))
    with pytest.raises(InputError, match="your earlier studies"):
        visitors.make_room(10_000, visit)
    visit.forget(visit.previous.identity)
    visitors.make_room(10_000, visit)


@dataclass
class Expected:
    """What a study must hold. Its ``marks`` are values that came with its own files."""

    marks: set[str]
    rows: int | None
    model: bytes | None = None
    scored: bytes | None = None
    ignored: set[str] = field(default_factory=set)


class Walk:
    """Does to a visit what a user can, and to a plain record what that must come to."""

    def __init__(self, seed, start):
        self.random, self.start, self.visit = random.Random(seed), start, start()
        self.studies, self.forgotten, self.count = {}, set(), 0

    @property
    def at_hand(self):
        return self.studies.get(self.visit.identity)

    def simulated(self, prefix):
        """A table with a name, a level and an outlier that no other has."""
        self.count += 1
        name, level, outlier = f"firm{self.count}x", f"kind{self.count}x", 987_654_000 + self.count
        values = np.random.default_rng(self.count).random((20 + self.count, 3)).round(2)
        frame = pd.DataFrame(values, columns=[*"abc"])
        frame["kind"] = np.resize(["plain", "fancy", level], len(frame))
        frame["grade"] = (values.sum(axis=1) > 1.5).astype(int)
        frame.insert(0, "name", [f"{name}{row}" for row in frame.index])
        frame.loc[0, "a"] = outlier
        return frame.add_prefix(prefix), {name, level, str(outlier)}

    def begin(self, expected):
        assert self.visit.identity not in self.studies
        self.studies[self.visit.identity] = expected

    def upload(self):
        frame, marks = self.simulated(prefix := self.random.choice(["", "", "other "]))
        earlier = [self.visit, self.visit.previous]
        alike = [w for w in earlier if w and w.table and f"{prefix}a" in w.table.frame]
        ignored = set(self.studies[alike[0].identity].ignored) if alike else set()
        self.visit.use_table(table_of(frame, "export.csv"))
        if self.random.random() < 0.2:
            self.visit.start_afresh()
            ignored = set()
        self.begin(Expected(marks, len(frame), ignored=ignored))
        study, outlier = self.visit.options, float(frame[f"{prefix}a"][0])
        study.edit_column(f"{prefix}grade", role="grade")
        study.edit_column(f"{prefix}kind", role="criterion", levels=(*frame[f"{prefix}kind"][:3],))
        study.describe(study.described.corrected(Correction(f"{prefix}a", (outlier,), 0.5)))

    def edit(self):
        if self.visit.table is not None:
            column = self.visit.table.frame.columns[self.random.choice([2, 3])]
            self.at_hand.ignored ^= {column}
            role = "ignored" if column in self.at_hand.ignored else "criterion"
            self.visit.options.edit_column(column, role=role)

    def fit(self):
        if self.visit.table is not None:
            self.at_hand.model = model_bytes(fit(self.visit).model)

    def score(self):
        if self.at_hand and self.at_hand.model:
            frame, marks = self.simulated("")
            self.at_hand.scored = scoring(self.visit, "new.csv", frame.to_csv().encode()).content
            self.at_hand.marks |= marks

    def open_model(self):
        frame, marks = self.simulated("")
        X = frame[["b", "c"]].rename(columns={"b": min(marks)})
        model = model_bytes(fitted_model(ChoquetRanker.classic(k=1, C=10).fit(X, frame["grade"])))
        self.visit.open(open_saved(model, "model.json"))
        self.begin(Expected(marks, None, model))

    def open_analysis(self):
        if self.visit.table is not None:
            opened = self.at_hand
            self.visit.open(open_saved(study_bytes(self.visit.study), "a.capacitas"))
            self.begin(
                Expected(set(opened.marks), opened.rows, opened.model, None, set(opened.ignored))
            )

    def reopen(self):
        if entries := sorted(self.visit.studies(), key=lambda e: [*self.studies].index(e.identity)):
            self.visit.reopen(identity := self.random.choice(entries).identity)
            assert self.visit.identity == identity

    def go_back(self):
        self.visit.go_back()

    def close(self):
        self.visit.close()

    def forget(self):
        if self.studies:
            self.visit.forget(identity := self.random.choice(list(self.studies)))
            self.forgotten |= self.studies.pop(identity).marks

    def restart(self):
        if self.visit.is_on_disk:
            identity, self.visit = self.at_hand and self.visit.identity, self.start()
            assert (self.at_hand and self.visit.identity) == identity

    def check(self, folder):
        visit = self.visit
        visit.save()
        assert (visit.fault, visit.notice) == (None, None)
        listed = {entry.identity for entry in visit.studies()}
        assert listed | ({visit.identity} if visit.title else set()) == self.studies.keys()
        held = stored_text(folder)
        for work in filter(None, (visit.copy(), visit.previous)):
            assert_as_expected(work, self.studies[work.identity])
            held += gzip.decompress(study_bytes(work.options)).decode()
        alive = {mark for study in self.studies.values() for mark in study.marks}
        assert not [mark for mark in self.forgotten - alive if mark in held]


def assert_as_expected(work, expected):
    study, upload = work.options, work.uploads.get("other")
    choices = study.described.choices if work.table else {}
    assert (work.table and len(work.table.frame)) == expected.rows
    assert {name for name in choices if choices[name].role == "ignored"} == expected.ignored
    assert (upload and upload.content) == expected.scored
    assert (study.fit and json.loads(model_bytes(study.model))) == (
        expected.model and json.loads(expected.model)
    )


STEPS = {"upload": 4, "edit": 3, "fit": 3, "forget": 2, "reopen": 2, "restart": 2, "score": 2}
STEPS |= dict.fromkeys(["open_model", "open_analysis", "go_back", "close"], 1)


@pytest.mark.parametrize(("seed", "days"), [(0, 30), (1, 30), (2, 30), (3, 0)])
def test_after_any_steps_just_what_was_not_forgotten_exists(seed, days, start, tmp_path):
    walk = Walk(seed, lambda: start(keep_days=days))
    for step in walk.random.choices(list(STEPS), list(STEPS.values()), k=60):
        getattr(walk, step)()
        walk.check(tmp_path)
    assert walk.forgotten
    for identity, expected in walk.studies.items():
        walk.restart()
        walk.visit.reopen(identity)
        assert_as_expected(walk.visit, expected)
    walk.visit.forget()
    assert not walk.visit.studies() and not stored_text(tmp_path)
