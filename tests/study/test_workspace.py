"""Nothing is lost: the contract of both jobs, and what each keeps besides."""

import threading

import numpy as np
import pandas as pd
import pytest

from capacitas import Capacity, InputError, load_model
from capacitas.choquet.settings.methods import CLASSIC
from capacitas.formats.saved import model_bytes, open_file, open_saved, study_bytes
from capacitas.serving.visitors import Limits, Visitors
from capacitas.study.options.comparison_tables import by_title
from capacitas.study.uploads import Upload
from capacitas.study.workspace import Workspace
from capacitas.tables.grid import ReadOptions
from capacitas.tables.reader import table_from_bytes, table_from_file
from capacitas.values.corrections import Correction
from tests.helpers import INPUTS, ROOT, table_of

QUARTER, TOP3 = (pd.read_csv(INPUTS / f"{name}.csv").head(60) for name in ("quarter", "top3"))
# For each job: a table, a column to ignore, and a setting to change.
JOBS = {
    "options": (QUARTER, "CO2", {"k": 1, "scaling": "quantile"}),
    "labels": (TOP3, "gender", {"learners": ("tree",)}),
}


def started(task, frame=None):
    space = Workspace()
    space.use_table(table_of(JOBS[task][0] if frame is None else frame))
    space.options.change_settings(C=100)
    space.labels.change_settings(learners=("linear",))
    space.labels.choose(unranked="lower")
    assert space.task == task
    return space


def reopened(study):
    space = Workspace()
    space.open(open_saved(study_bytes(study), "saved"))
    return space.study


def on_screen(study):
    described = study.described
    return (
        described.table.frame.to_csv(),
        described.choices,
        described.column_views(),
        study.settings,
    )


def corrected(frame):
    frame = frame.copy()
    frame.iloc[3, 1] += 1
    return table_of(frame, "corrected.csv")


@pytest.fixture(params=JOBS)
def task(request):
    return request.param


def test_work_can_be_saved_before_any_fit(task):
    study = started(task).study
    study.edit_column(JOBS[task][1], role="ignored")
    later = reopened(study)
    assert (on_screen(later), later.fit) == (on_screen(study), None)
    with pytest.raises(InputError, match="no model yet"):
        later.score(study.described.table)


def test_work_can_be_saved_while_a_question_or_a_fault_is_open():
    space = Workspace()
    space.use_table(table_of(TOP3))
    with pytest.raises(InputError, match="cannot tell why"):
        reopened(space.labels).described.check()
    space.use_table(table_from_file(INPUTS / "quarter.csv"))
    space.options.edit_column("Support", levels=("office hours", "email only", "round the clock"))
    space.use_table(table_from_file(INPUTS / "quarter_new_level.csv"))
    later = reopened(space.options)
    assert on_screen(later) == on_screen(space.options)
    with pytest.raises(InputError, match="waiting for its place"):
        later.described.check()


@pytest.mark.parametrize("change", ["column", "settings", "table"])
def test_a_saved_study_has_what_was_on_screen_and_the_last_fit_as_stale(task, change):
    space, (frame, column, settings) = started(task), JOBS[task]
    study = space.study
    study.fitting().run()
    scores = study.score(table := study.described.table)
    assert study.stale(study.fit) is None
    if change == "column":
        study.edit_column(column, role="ignored")
    elif change == "settings":
        study.change_settings(**settings)
    else:  # As an earlier release left it.
        study.use_table(corrected(frame), {name: name for name in frame})
    later = reopened(study)
    assert on_screen(later) == on_screen(study)
    assert later.stale(later.fit) == study.stale(study.fit) is not None
    assert later.findings(later.fit) == study.findings(study.fit)
    pd.testing.assert_frame_equal(later.score(table), scores)
    assert study_bytes(later) == study_bytes(study)


def test_changing_ones_mind_or_loading_the_same_data_leaves_a_fit_fresh(task):
    space, (frame, column, _) = started(task), JOBS[task]
    study = space.study
    fit = study.fitting(measure=False).run()
    study.edit_column(column, role="ignored")
    study.edit_column(column, role=study.described.roles_on_offer[0])
    space.use_table(table_of(frame, "copy.csv"))
    assert study.stale(fit) is None


def test_a_corrected_table_keeps_every_choice(task):
    space, (frame, column, settings) = started(task), JOBS[task]
    study = space.study
    study.edit_column(column, role="ignored")
    study.edit_column(frame.columns[1], role="name")
    study.change_settings(**settings)
    said = on_screen(study)[1:]
    space.use_table(corrected(frame))
    assert (space.task, on_screen(study)[1:]) == (task, said)
    assert space.carried == "Kept your choices and settings, since the columns are the same."

    space.use_table(table_of(frame.rename(columns={column: column.swapcase()}).assign(extra=1)))
    roles = {view.name: view.role for view in study.described.column_views()}
    assert (roles[column.swapcase()], roles[frame.columns[1]]) == ("ignored", "name")
    assert space.carried.endswith(f"are the same. New: 'extra'. Renamed: '{column.swapcase()}'.")
    study.described.check()

    space.start_afresh()
    assert (space.carried, study.described.name_column) == (None, frame.columns[0])


def test_a_survey_export_keeps_its_roles_when_one_cell_changes():
    space, text = Workspace(), (INPUTS / "survey.csv").read_text("utf-8")
    space.use_table(table_from_bytes(text.encode(), "survey.csv"))
    space.labels.edit_column("What is your gender?", role="ignored")
    space.labels.edit_column("Response ID", role="name")
    space.use_table(table_from_bytes(text.replace("Female", "Male", 1).encode(), "survey.csv"))
    assert space.labels.described.roles["What is your gender?"][0] == "ignored"
    assert space.labels.described.name_column == "Response ID"


def test_a_role_that_one_column_has_moves_to_the_next(task):
    study, (frame, column, _) = started(task).study, JOBS[task]
    study.edit_column(frame.columns[0], role="name")
    study.edit_column(column, role="name")
    assert [view.name for view in study.described.column_views() if view.role == "name"] == [column]


@pytest.mark.parametrize("ending", ["cancel", "failure", "skip"])
def test_a_fit_and_its_measurements_replace_the_last_in_one_step(task, ending, monkeypatch):
    space, measuring, go_on = started(task), threading.Event(), threading.Event()
    study = space.study
    study.fitting().run()
    good, saved = study.fit, study_bytes(study)

    def stalled(*_):
        measuring.set()
        go_on.wait(60)
        raise MemoryError

    monkeypatch.setattr(type(study), "_measured", stalled)
    space.start(study.fitting())
    assert measuring.wait(60)
    preview = space.shown(study)
    assert (preview is good, study.fit is good, study_bytes(study)) == (False, True, saved)
    {"cancel": space.job.cancel, "failure": go_on.set, "skip": space.job.keep_preview}[ending]()
    go_on.set()
    space.job.wait(60)
    assert space.shown(study) is study.fit is (preview if ending == "skip" else good)
    assert (study_bytes(study) == saved) == (ending != "skip")


def test_a_fit_is_of_the_study_as_it_was_when_it_began(task):
    study = started(task).study
    work = study.fitting(measure=False)
    study.change_settings(**JOBS[task][2])
    assert study.stale(work.run()) == "the settings have changed"


def test_a_model_file_remembers_the_name_column(task, tmp_path):
    frame = JOBS[task][0].assign(ref=np.arange(60) * 7 % 61 + 500)
    study = started(task, frame).study
    study.edit_column("ref", role="name")
    study.fitting(measure=False).run()
    (tmp_path / "m").write_bytes(model_bytes(study.model))
    load_model(tmp_path / "m").save(tmp_path / "again")
    assert (
        open_file(tmp_path / "again").score(table_of(frame)).iloc[:, 0].tolist()
        == frame["ref"].tolist()
    )


def test_the_picked_learner_outlasts_a_refit_and_its_absence_is_told():
    study = started("labels").study
    study.change_settings(learners=("linear", "tree"))
    fit = study.fitting().run()
    study.pick(pick := next(name for name in ("tree", "linear") if name != study.learner_of(fit)))
    study.change_settings(learners=("linear", "tree", "pairwise"))
    assert study.learner_of(study.fitting().run()) == pick == reopened(study).picked
    assert study.note_on(study.fit) is None
    study.change_settings(learners=("pairwise",))
    assert "which is not in this fit" in study.note_on(study.fitting(measure=False).run())


def test_sheets_and_files_of_one_name_are_data_sets_of_their_own(tmp_path):
    frames = [QUARTER[["Unit price", "On time %", "Grade"]][i : i + 30] for i in (0, 15, 30)]
    with pd.ExcelWriter(tmp_path / "years.xlsx") as book:
        frames[0].to_excel(book, sheet_name="2023", index=False)
        frames[1].to_excel(book, sheet_name="2024", index=False)
    sheets = [
        table_from_file(tmp_path / "years.xlsx", ReadOptions(year)) for year in ("2023", "2024")
    ]
    others = [table_of(frames[2], "a.csv"), table_of(frames[2].add_suffix(" (new)"), "a.csv")]
    space = Visitors(Limits(folder=tmp_path, keep_days=0)).visit("a" * 64, is_local=True)
    space.options.splits, space.options.max_k = 2, 1
    for table in (*sheets, *others, sheets[0]):
        space.use_table(table)
        study = space.options
        study.change_settings(C=100)
        assert study.comparing().run().comparison.by_k.shape == (2, 1)
    assert sorted(by_title(space.comparisons())) == [
        "a.csv",
        "a.csv (2)",
        "years.xlsx (2023)",
        "years.xlsx (2024)",
    ]
    for each in (study, reopened(study)):
        assert each.is_current(each.compared)
        assert each.comparisons == (each.compared,)


def test_a_model_that_stays_close_to_a_capacity_is_fresh_when_reopened():
    space, content = Workspace(), b"set,mobius\nRent,0.3\nSize,0.3\nRent+Size,0.4\n"
    space.open(open_saved(content, "c.csv"))
    space.use_table(table_from_file(ROOT / "sample_data" / "simulated_flats.csv"))
    space.options.edit_column("rent", direction="cost")
    space.options.state("Dock Lane > Elm Terrace")
    space.options.change_settings(solver="min_distance")
    assert isinstance(space.options.fitting().run().model.params.reference, Capacity)
    later = reopened(space.options)
    assert later.stale(later.fit) is None


def test_the_right_table_after_a_wrong_one_finds_its_work_again(task):
    space, (frame, column, settings) = started(task), JOBS[task]
    space.study.edit_column(column, role="ignored")
    space.study.change_settings(**settings)
    said, fit = on_screen(space.study), space.study.fitting(measure=False).run()
    space.use_table(table_from_file(INPUTS / "na_words.csv"))
    space.use_table(table_of(frame))
    assert (space.task, on_screen(space.study), space.study.fit) == (task, said, fit)
    assert space.study.stale(fit) is None


def test_an_unrelated_table_carries_no_rows_of_the_last_one(task):
    space = started(task)
    fit = space.study.fitting(measure=False).run()
    space.use_table(table_from_file(INPUTS / "na_words.csv"))
    assert space.options.fit is None and space.labels.fit is None
    assert space.previous.study.fit is fit


def test_other_rows_take_over_the_choices_and_none_of_the_results(task):
    space, (frame, _, _) = started(task), JOBS[task]
    space.study.fitting(measure=False).run()
    fit, first = space.study.fitting(measure=False).run(), space.identity
    space.uploads["other"] = Upload("later.csv", b"a\n1\n", is_later=True)
    space.use_table(corrected(frame))
    assert (space.study.fit, space.options.earlier, space.uploads) == (None, (), {})
    assert space.identity != first == space.previous.identity
    space.go_back()
    assert (space.study.fit, list(space.uploads), space.identity) == (fit, ["other"], first)


def test_an_opened_capacity_takes_the_last_tables_statements_and_leaves_its_model():
    space, flats = Workspace(), table_from_file(ROOT / "sample_data" / "simulated_flats.csv")
    space.choose_row_kind("ungraded")
    space.use_table(flats)
    space.options.state("Dock Lane > Elm Terrace")
    fit = space.options.fitting(measure=False).run()
    space.open(open_saved(b"set,mobius\nRent,0.5\nSize,0.5\n", "c.csv"))
    assert space.table is None
    space.use_table(flats)
    assert space.options.model.is_given and len(space.options.described.judgements) == 1
    assert space.previous.options.fit is fit


def upload(space, text, written_in="utf-8", **answers):
    file = Upload("export.csv", text.encode(written_in))
    file.read_like(filter(None, [space.table]))
    if file.table is not None:
        space.use_upload(file)
    if answers:
        file.read(**answers)
        space.use_upload(file)
    return space.table.frame


PRICES = "firm,price,grade\nŁódź,1.250,1\nŚrem,2.500,2\nŻory,3.750,3\n"


@pytest.mark.parametrize(("separator", "encoding"), [(",", "iso8859-2"), (";", "utf-8")])
def test_a_corrected_file_is_read_as_the_last_one_was(separator, encoding):
    space = Workspace()
    upload(space, PRICES, "iso8859-2", decimal=",", encoding="iso8859-2", separator=",")
    assert space.previous is None
    frame = upload(space, PRICES.replace("2.5", "2.6").replace(",", separator), encoding)
    assert frame["price"].tolist() == [1250, 2600, 3750]
    assert frame["firm"].tolist() == ["Łódź", "Śrem", "Żory"]
    assert "It is read as before, with the" in space.carried and "decimal ','" in space.carried
    assert upload(space, "a,b,c\n1.250,1,1\n2.5,2,2\n")["a"].tolist() == [1.25, 2.5]


def test_reading_a_file_differently_keeps_a_reading_that_has_a_model():
    space = Workspace()
    upload(space, QUARTER.to_csv(index=False).replace("Grade", "Grädé"))
    fit = space.options.fitting(measure=False).run()
    space.uploads["data"].read(encoding="latin-1")
    space.use_upload(space.uploads["data"])
    assert space.options.fit is None and space.previous.options.fit is fit


def test_a_cure_is_not_called_other_data():
    study = started("options").options
    fit, table = study.fitting(measure=False).run(), study.described.table
    name = table.frame.columns[1]
    cured = table.corrected(Correction(name, (table.frame[name].iloc[0],)))
    study.describe(study.described.edited(table=cured))
    assert study.stale(fit) == "values have been corrected"


def test_saying_what_a_row_is_can_be_undone():
    study = started("options").options
    said = on_screen(study)
    study.set_graded(False)
    study.undo()
    assert study.graded and on_screen(study) == said


def test_a_reopened_study_still_measures_the_automatic_model_beside_the_classic():
    study = started("options").options
    study.set_method(CLASSIC)
    assert reopened(study).offers_automatic


def test_opening_a_model_over_a_fit_can_be_taken_back(task):
    space = started(task)
    fit = space.study.fitting(measure=False).run()
    space.open(open_saved(model_bytes(space.study.model), "model.json"))
    space.go_back()
    assert space.study.fit is fit


def test_a_renamed_column_keeps_its_direction_and_theme():
    space = started("options")
    space.options.edit_column("CO2", direction="benefit")
    space.options.set_themes({"Green": ["CO2"]})
    space.use_table(table_of(QUARTER.rename(columns={"CO2": "Carbon"})))
    assert space.options.described.choices["Carbon"].direction == "benefit"
    assert space.options.settings.themes == {"Green": ("Carbon",)}


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda f: f.sort_values("price"), [(66, 34), (34, 13)]),
        (lambda f: pd.concat([f[3:4] + 1, f]), [(66, 34), (34, 13)]),
        (lambda f: f.replace(34, 35), [(66, 35), (35, 13)]),
        (lambda f: f[1:], [(34, 13)]),
        (lambda f: f.replace(66, 67).sort_values("price"), [(34, 13)]),
        (lambda f: f[::-1] * 2, []),
    ],
)
def test_statements_about_rows_without_names_follow_their_values(change, kept):
    space, frame = (
        Workspace(),
        pd.DataFrame({"price": [66, 34, 13, 10, 50], "size": [9, 5, 1, 2, 3]}),
    )
    space.choose_row_kind("ungraded")
    space.use_table(table_of(frame))
    space.options.state("row 2 > row 3 > row 4")
    space.use_table(table_of(change(frame)))
    prices = space.table.frame["price"].tolist()
    assert [(prices[j.first], prices[j.second]) for j in space.options.described.judgements] == kept
    assert f"Kept {len(kept)} of 2 statements" in space.carried


def test_an_applied_capacity_leaves_a_corrected_tables_choices_alone():
    space = Workspace()
    space.open(open_saved(b"set,mobius\nUnit price,0.5\nCO2,0.5\n", "c.csv"))
    space.use_table(table_of(QUARTER))
    space.options.applying_given().run()
    space.choose_row_kind("options")
    space.options.edit_column("Grade", role="grade")
    space.use_table(corrected(QUARTER))
    assert space.options.described.problem.grade.name == "Grade"
