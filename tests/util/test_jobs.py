import threading
import time

from capacitas._util.jobs import WORKERS, Job


class Gate:
    """Work that lasts until the gate opens or it is cancelled."""

    def __init__(self):
        self.open, self.started, self.finished = threading.Event(), [], []

    def job(self, name, **needs):
        def work(progress):
            self.started.append(name)
            while not self.open.wait(0.01):
                progress(0.5, "Working")
            self.finished.append(name)

        return Job(work, **needs)

    def wait_for(self, count):
        for _ in range(3000):
            if len(self.started) >= count:
                break
            time.sleep(0.01)
        time.sleep(0.3)  # Long enough for one too many to start.
        return len(self.started)


def test_only_a_few_jobs_run_at_once_and_all_finish():
    gate = Gate()
    jobs = [gate.job(i) for i in range(8)]
    assert gate.wait_for(WORKERS) == WORKERS
    waiting = [job for i, job in enumerate(jobs) if i not in gate.started]
    assert all("Waiting" in job.activity for job in waiting)
    waiting[0].cancel()
    jobs[gate.started[0]].cancel()
    assert gate.wait_for(WORKERS + 1) == WORKERS + 1
    gate.open.set()
    for job in jobs:
        job.wait(60)
    assert sorted(gate.finished) == [i for i, job in enumerate(jobs) if not job.cancelled]
    assert len(gate.started) == 7


def test_only_one_job_takes_all_cores_and_others_pass_it():
    gate = Gate()
    jobs = [gate.job("wide", all_cores=True) for _ in range(4)] + [gate.job("narrow")]
    gate.wait_for(2)
    assert sorted(gate.started) == ["narrow", "wide"]
    gate.open.set()
    for job in jobs:
        job.wait(60)
    assert len(gate.finished) == 5


def test_an_unforeseen_failure_is_told_and_frees_its_place():
    for _ in range(WORKERS + 1):
        job = Job(lambda progress: 1 / 0)
        job.wait(60)
        assert "failed unexpectedly (ZeroDivisionError)" in job.error
