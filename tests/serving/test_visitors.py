"""Studies in memory and on disk: they come back whole, are bounded, and survive a bad disk."""

import os
import time

import numpy as np
import pandas as pd
import pytest

from capacitas import InputError
from capacitas.formats import store
from capacitas.formats.saved import study_bytes
from capacitas.serving.browsers import browser_of, new_token
from capacitas.serving.visitors import Limits, Visitors
from capacitas.study.uploads import Upload
from capacitas.tables.reader import table_from_file
from capacitas.values.corrections import Correction
from tests.helpers import INPUTS, graded_options, table_of

ME, OTHER = browser_of(new_token()), browser_of(new_token())


@pytest.fixture
def start(tmp_path):
    """Each call is a restart of the server."""
    return lambda **limits: Visitors(Limits(folder=tmp_path / "kept", **limits))


def table(name="a", rows=60):
    X, y = graded_options(0, rows=rows)
    return table_of(X.add_prefix(name).assign(**{f"{name} grade": y}), f"{name}.csv")


def arrived(visitors, browser=ME, loaded=None):
    visit = visitors.visit(browser, is_local=True)
    if loaded is not None:
        visit.use_table(loaded)
        visitors.tend()
    return visit


def titles(visit):
    return [entry.title for entry in visit.store.entries()]


def files(visitors):
    return [path for path in visitors.store.folder.glob("*/**/*") if path.is_file()]


@pytest.mark.parametrize("name", ["quarter", "top3", "suppliers_hostile_names", "na_words"])
def test_a_study_comes_back_as_it_was(start, name):
    visit = arrived(visitors := start(), loaded=table_from_file(INPUTS / f"{name}.csv"))
    visit.labels.choose(unranked="lower")
    visit.labels.change_settings(learners=("linear",))
    visit.study.fitting(measure=False).run()
    last = visit.study.described.column_views()[1].name
    visit.study.edit_column(last, role="ignored")
    visitors.tend()
    later = arrived(start())
    assert (later.task, later.identity, later.notice) == (visit.task, visit.identity, None)
    assert study_bytes(later.study) == study_bytes(visit.study)
    pd.testing.assert_frame_equal(later.table.frame, visit.table.frame)
    assert arrived(start(), OTHER).table is None


def test_an_edit_does_not_write_the_table_again_and_a_correction_leaves_no_old_one(start):
    visit = arrived(visitors := start(), loaded=table())
    before = {path: path.stat().st_ino for path in files(visitors) if len(path.name) == 64}
    visit.options.edit_column("ac0", role="ignored")
    visitors.tend()
    assert before and before == {path: path.stat().st_ino for path in before}
    count, first = len(files(visitors)), float(visit.table.frame["ac1"].iloc[0])
    visit.options.describe(visit.options.described.corrected(Correction("ac1", (first,))))
    visitors.tend()
    assert len(files(visitors)) == count
    assert np.isnan(arrived(start()).table.frame["ac1"].iloc[0])


@pytest.mark.parametrize(
    ("is_local", "has_cookie", "days", "on_disk"),
    [
        (True, True, 30, True),
        (False, True, 30, False),
        (True, False, 30, False),
        (True, True, 0, False),
    ],
)
def test_without_a_named_folder_only_local_work_goes_to_disk(
    tmp_path, monkeypatch, is_local, has_cookie, days, on_disk
):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    visitors = Visitors(Limits(keep_days=days))
    visitors.visit(ME, is_local=is_local, has_cookie=has_cookie).use_table(table())
    visitors.tend()
    assert (tmp_path / "data").exists() is on_disk


def test_a_visit_from_elsewhere_reaches_no_study_of_this_machines_user(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    identity = arrived(Visitors(Limits()), loaded=table()).identity
    (remote := Visitors(Limits()).visit(ME, is_local=False)).reopen(identity)
    assert remote.table is None and not remote.studies()
    remote.forget()
    assert arrived(Visitors(Limits())).identity == identity


def test_in_a_named_folder_anyones_work_is_kept_for_the_servers_user_alone(start):
    (visitors := start()).visit(ME, is_local=False).use_table(table())
    visitors.tend()
    paths = [visitors.store.folder, *visitors.store.folder.rglob("*")]
    assert files(visitors) and not [path for path in paths if path.stat().st_mode & 0o077]


def test_studies_are_listed_reopened_closed_and_forgotten(start):
    visit = arrived(visitors := start(), loaded=table("a"))
    first = visit.identity
    arrived(visitors, loaded=table("b"))
    arrived(visitors, OTHER, table("c"))
    assert sorted(titles(visit)) == ["a.csv", "b.csv"]
    visit.reopen(first)
    assert (visit.table.title, arrived(start()).table.title) == ("a.csv", "a.csv")
    visit.close()
    assert visit.table is None and arrived(start()).table is None
    for foreign in (arrived(visitors, OTHER).identity, f"../{OTHER}"):
        visit.reopen(foreign)
        visit.forget(foreign)
        assert visit.table is None and "no longer kept" in visit.notice
    visit.reopen(first)
    visit.forget(first)
    visitors.tend()
    assert visit.table is None and titles(visit) == ["b.csv"]
    visit.forget()
    assert [path.name for path in visitors.store.folder.glob("*/")] == [OTHER]
    assert titles(arrived(visitors, OTHER)) == ["c.csv"]


def test_a_forgotten_study_cannot_be_gone_back_to(start):
    first = (visit := arrived(visitors := start(), loaded=table("a"))).identity
    arrived(visitors, loaded=table("b")).forget(first)
    visit.go_back()
    visitors.tend()
    assert (visit.table.title, titles(visit)) == ("b.csv", ["b.csv"])


@pytest.mark.parametrize("damage", ["gone", "empty", "cut", "flipped"])
def test_whichever_file_is_damaged_the_study_is_whole_or_the_app_says_so(start, damage):
    arrived(visitors := start(), loaded=table())
    kept = {path: path.read_bytes() for path in files(visitors)}
    for path, content in kept.items():
        half = len(content) // 2
        flipped = content[:half] + bytes([content[half] ^ 255]) + content[half + 1 :]
        path.write_bytes({"cut": content[:half], "flipped": flipped}.get(damage, b""))
        if damage == "gone":
            path.unlink()
        visit = arrived(start())
        if visit.table is not None:
            pd.testing.assert_frame_equal(visit.table.frame, table().frame)
        elif path.name == "current":
            assert titles(visit) == ["a.csv"]
        else:
            assert "cannot be opened. It is damaged." in visit.notice
            assert arrived(start()).notice is None
        for each, whole in kept.items():
            each.write_bytes(whole)


def test_a_crash_while_saving_leaves_the_study_as_it_was(start, monkeypatch):
    visit = arrived(visitors := start(), loaded=table())
    write = store.write_file

    def dying(path, content, **how):
        if path.name.startswith("state"):
            raise OSError(28, "No space left on device")
        write(path, content, **how)

    monkeypatch.setattr(store, "write_file", dying)
    visit.use_table(table(rows=70))
    visitors.tend()
    assert "No space left" in visit.fault and len(visit.table.frame) == 70
    assert len(arrived(start()).table.frame) == 60
    monkeypatch.undo()
    visit.options.edit_column("ac0", role="ignored")
    visitors.tend()
    assert visit.fault is None and len(arrived(start()).table.frame) == 70


def test_a_folder_that_cannot_be_written_is_told_and_the_work_stays_in_memory(start, tmp_path):
    (tmp_path / "kept").write_text("a file")
    visitors = start()
    assert "cannot be written" in arrived(visitors).fault
    (visit := arrived(visitors, loaded=table())).close()
    visit.seen -= 3600
    visitors.tend()
    assert "cannot be written" in visit.fault and arrived(visitors).table is not None


def test_a_full_store_deletes_nobodys_study(start):
    arrived(visitors := start(disk_mb=0.05), OTHER, table())
    assert "is full" in arrived(visitors, loaded=table("b", rows=5000)).fault
    assert visitors.store.size() < 0.05 * 2**20 and titles(arrived(visitors, OTHER)) == ["a.csv"]


def test_forgetting_a_study_makes_room_for_the_one_at_hand(start):
    first = arrived(visitors := start(), loaded=table(rows=3000)).identity
    visitors = start(disk_mb=1.5 * visitors.store.size() / 2**20)
    visit = arrived(visitors, loaded=table("b", rows=3000))
    assert "is full" in visit.fault
    visit.forget(first)
    visitors.tend()
    assert not visit.fault and titles(visit) == ["b.csv"]


def test_old_studies_expire_and_other_files_are_left_alone(start):
    old = arrived(visitors := start(), loaded=table("a")).identity
    visit = arrived(visitors, loaded=table("b"))
    (notes := visitors.store.folder / "notes").mkdir()
    for path in (visit.store.folder / old, notes):
        os.utime(path, (0, time.time() - 31 * 86_400))
    assert titles(visit) == ["b.csv"]
    start().tend()
    assert not (visit.store.folder / old).exists() and notes.exists()
    assert titles(visit) == ["b.csv"]


def test_memory_lets_go_of_those_who_left_and_never_of_those_who_are_there(start):
    visitors = start(keep_days=0, memory_mb=0.5)
    mine, theirs = arrived(visitors, ME, table()), arrived(visitors, OTHER, table(rows=3000))
    with pytest.raises(InputError, match="other people's work"):
        visitors.make_room(2**19, mine)
    assert theirs.table is not None
    theirs.seen -= 60
    visitors.make_room(2**19, mine)
    assert theirs.table is None
    mine.seen -= 23 * 3600
    assert not visitors.tend() and mine.table is not None
    mine.seen -= 2 * 3600
    assert visitors.tend() and mine.table is None


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("CAPACITAS_KEEP_DAYS", "a week")
    with pytest.raises(InputError, match="CAPACITAS_KEEP_DAYS"):
        Limits.from_environment()


def test_another_file_with_the_same_columns_leaves_the_first_study_in_the_list(start):
    visit = arrived(visitors := start(), loaded=table())
    arrived(visitors, loaded=table(rows=70))
    assert [(entry.title, entry.rows) for entry in visit.studies()] == [("a.csv", 60)]
    arrived(visitors, loaded=table_of(table(rows=70).frame, "copy.csv"))
    assert sorted(titles(visit)) == ["a.csv", "copy.csv"]


@pytest.mark.parametrize("large", ["table", "rest"])
def test_a_large_study_is_saved_whole_in_the_background(start, large):
    visit = arrived(visitors := start(), loaded=table())
    assert visit.is_quickly_saved
    if large == "table":
        visit.use_table(table(rows=26_000))
    else:
        visit.uploads["other"] = upload = Upload("later.csv", b"a\n1\n", is_later=True)
        upload.answer("a question", np.random.default_rng(0).bytes(1_100_000).hex())
        visitors.tend()
    visit.options.edit_column("ac0", role="ignored")
    assert not visit.is_quickly_saved and not visit.can_come_back
    visitors.tend()
    assert visit.can_come_back
    assert study_bytes(arrived(start()).study) == study_bytes(visit.study)
