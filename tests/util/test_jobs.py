import queue
import threading

import pytest

from capacitas import InputError
from capacitas._util.jobs import WORKERS, Job, Work


class Gate:
    """Work that lasts until the gate opens or it is cancelled."""

    def __init__(self):
        self.open, self.started, self.kept = threading.Event(), queue.Queue(), []
        self.inside, self.crowds = [], []

    def job(self, name, **needs):
        def compute(progress, preview):
            self.inside.append(name)
            self.crowds.append(list(self.inside))
            try:
                preview(f"half of {name}")
                self.started.put(name)
                while not self.open.wait(0.01):
                    progress(0.5, "Working")
                return name
            finally:
                self.inside.remove(name)

        return Job(Work(compute, self.kept.append, **needs))

    def next(self, count):
        return [self.started.get(timeout=60) for _ in range(count)]

    def finish(self, jobs):
        self.open.set()
        for job in jobs:
            job.wait(60)


@pytest.fixture
def gate():
    return Gate()


def test_only_a_few_jobs_run_at_once_and_all_finish(gate):
    jobs = [gate.job(i) for i in range(8)]
    started = gate.next(WORKERS)
    waiting = [job for i, job in enumerate(jobs) if i not in started]
    assert all("Waiting" in job.activity for job in waiting)
    waiting[0].cancel()
    jobs[started[0]].cancel()
    gate.next(1)
    gate.finish(jobs)
    assert sorted(gate.kept) == [i for i, job in enumerate(jobs) if job.outcome == "kept"]
    assert (len(gate.kept), len(gate.crowds), max(map(len, gate.crowds))) == (6, 7, WORKERS)


def test_only_one_job_takes_all_cores_and_others_pass_it(gate):
    jobs = [gate.job("wide", all_cores=True) for _ in range(4)] + [gate.job("narrow")]
    assert sorted(gate.next(2)) == ["narrow", "wide"]
    gate.finish(jobs)
    assert len(gate.kept) == 5
    assert max(crowd.count("wide") for crowd in gate.crowds) == 1


def test_a_job_ends_once(gate):
    cancelled, cut_short, whole = jobs = [gate.job(name) for name in "abc"]
    gate.next(3)
    assert (cancelled.preview, gate.kept) == ("half of a", [])
    cancelled.cancel()
    cut_short.keep_preview()
    gate.finish(jobs)
    whole.cancel()  # Too late, so it must not claim that nothing was kept.
    assert [job.outcome for job in jobs] == ["cancelled", "kept", "kept"]
    assert (gate.kept, cancelled.preview) == (["half of b", "c"], None)


@pytest.mark.parametrize(
    ("fault", "words"),
    [(InputError("Mend it."), "Mend it."), (KeyError(), "unexpectedly (KeyError)")],
)
def test_a_failure_is_told_keeps_nothing_and_frees_its_place(gate, fault, words):
    def compute(progress, preview):
        preview("half")
        raise fault

    for _ in range(WORKERS + 1):
        job = Job(Work(compute, gate.kept.append))
        job.wait(60)
        assert words in job.error
        assert (job.outcome, job.preview, gate.kept) == ("failed", None, [])
