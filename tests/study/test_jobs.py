"""The job runner, with real child processes."""

import os
import pickle
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from bayeslab import InputError
from bayeslab.study import jobs, work
from bayeslab.study.experiment import Study
from bayeslab.study.jobs import Limits, Runner
from bayeslab.study.labels import LabelStudy
from bayeslab.study.schedule import finish_time
from bayeslab.study.simulation import Settings
from bayeslab.study.sweep import Sweep
from tests.study.toy_work import Steps

SMALL = Settings(n=20, k=2, n_test=50)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


def finish(runner, job, visitor):
    until(lambda: runner.status(job, visitor).state in ("done", "failed"))
    return runner.status(job, visitor)


def ran(folder):
    return (folder / "log").read_text().split() if (folder / "log").exists() else []


@pytest.fixture(scope="module")
def shared_runner():
    """Most tests share one child, because starting it means importing JAX."""
    runner = Runner()
    yield runner
    runner.close()


@pytest.fixture
def runner(shared_runner):
    shared_runner.limits = Limits()
    yield shared_runner
    for visitor in "abcd":
        shared_runner.cancel(visitor)


def test_the_child_gives_what_the_library_gives(runner):
    study, soft = Study(SMALL, 3), LabelStudy(SMALL, repeats=2)
    runner.submit(study, "a")
    runner.submit(soft, "b")
    assert finish(runner, study, "a").result.outcomes == work.run(study).outcomes
    assert finish(runner, soft, "b").result.errors["soft"] == pytest.approx(work.run(soft).errors["soft"])
    longer = runner.status(Study(SMALL, 5), "c")
    assert (longer.state, longer.done, longer.total) == ("idle", 3, 5)
    if sys.platform != "win32":
        assert os.getpriority(os.PRIO_PROCESS, runner.child_pid) >= min(os.nice(0) + 10, 19)


def test_results_fill_in_and_are_shared(runner, tmp_path):
    job = Steps(tmp_path, "x y gate z")
    assert runner.status(job, "a") == jobs.Status("idle", None, 0, 4)
    runner.submit(job, "a")
    until(lambda: "gate" in ran(tmp_path))
    status = runner.status(job, "a")
    assert (status.state, status.result, status.done, status.place) == ("running", "x y", 2, None)
    assert status.seconds_left > 0
    (tmp_path / "gate").touch()
    assert finish(runner, job, "a") == jobs.Status("done", "x y gate z", 4, 4)
    more = Steps(tmp_path, "x y more")
    runner.submit(more, "b")
    assert finish(runner, more, "b").result == "x y more"
    assert ran(tmp_path) == ["x", "y", "gate", "z", "more"]


def test_jobs_take_turns_and_the_rest_queue(runner, tmp_path):
    runner.limits = Limits(at_once=2, waiting=2)
    names = {"a": "gate a2 a3", "b": "b1 b2", "c": "c1", "d": "d1"}
    work_of = {visitor: Steps(tmp_path, steps) for visitor, steps in names.items()}
    for visitor, job in work_of.items():
        runner.submit(job, visitor)
        until(lambda: ran(tmp_path))
    statuses = [runner.status(job, visitor) for visitor, job in work_of.items()]
    assert [(s.state, s.place) for s in statuses] == [*[("running", None)] * 2, ("queued", 1), ("queued", 2)]
    assert statuses[1].seconds_left < statuses[3].seconds_left
    with pytest.raises(InputError, match="queue of studies is full"):
        runner.submit(Steps(tmp_path, "e1"), "e")
    runner.cancel("c")
    assert runner.status(work_of["d"], "d").place == 1
    (tmp_path / "gate").touch()
    for visitor in "abd":
        finish(runner, work_of[visitor], visitor)
    assert ran(tmp_path) == ["gate", "a2", "b1", "a3", "b2", "d1"]


def test_the_time_left_counts_sharing_and_waiting():
    assert [finish_time([4, 1, 2], job, at_once=1) for job in range(3)] == [4, 5, 7]
    assert [finish_time([4, 1, 2], job, at_once=2) for job in range(3)] == [7, 2, 6]


def test_a_job_runs_until_its_last_visitor_leaves(runner, tmp_path):
    job, other = Steps(tmp_path, "gate1 gate2 never"), Steps(tmp_path, "other")
    runner.submit(job, "a")
    runner.submit(job, "b")
    runner.cancel("a")
    assert [runner.status(job, visitor).state for visitor in "ab"] == ["idle", "running"]
    (tmp_path / "gate1").touch()
    until(lambda: "gate2" in ran(tmp_path))
    runner.submit(other, "b")  # A new job replaces the old one.
    (tmp_path / "gate2").touch()
    finish(runner, other, "b")
    assert ran(tmp_path) == ["gate1", "gate2", "other"]
    assert runner.status(job, "a") == jobs.Status("idle", "gate1 gate2", 2, 3)


def test_a_job_that_nobody_asks_about_is_dropped(runner, tmp_path, monkeypatch):
    now = [time.monotonic()]
    monkeypatch.setattr(jobs, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    left, watched = Steps(tmp_path, "gate never"), Steps(tmp_path, "x y")
    runner.submit(left, "a")
    until(lambda: ran(tmp_path))
    runner.submit(watched, "b")
    for _ in range(2):
        now[0] += 0.6 * runner.limits.forget_after
        runner.status(watched, "b")
    (tmp_path / "gate").touch()
    finish(runner, watched, "b")
    assert ran(tmp_path) == ["gate", "x", "y"]
    assert runner.status(left, "a").state == "idle"


def test_the_cache_drops_the_least_recently_used(runner, tmp_path):
    runner.limits = Limits(cached_units=2)
    for names in ("p q r", "q", "s"):
        runner.submit(Steps(tmp_path, names), "a")
        assert finish(runner, Steps(tmp_path, names), "a").result == names
    assert runner.status(Steps(tmp_path, "p q r s"), "b").result == "q s"


@pytest.mark.parametrize(("name", "message"), [("refuse", "^Lower K.$"), ("bug", "did not expect")])
def test_an_error_is_a_sentence_and_spares_other_jobs(runner, tmp_path, name, message):
    bad, good = Steps(tmp_path, f"x {name} never"), Steps(tmp_path, "y z")
    runner.submit(bad, "a")
    runner.submit(good, "b")
    status = finish(runner, bad, "a")
    assert (status.state, status.result) == ("failed", "x")
    assert re.search(message, status.error)
    assert "secret" not in status.error
    assert finish(runner, good, "b").state == "done"


def test_a_crashed_child_is_reported_and_replaced(runner, tmp_path):
    job = Steps(tmp_path, "x crash y")
    runner.submit(job, "a")
    assert "process that runs studies stopped" in finish(runner, job, "a").error
    (tmp_path / "mended").touch()
    runner.submit(job, "a")
    assert finish(runner, job, "a").result == "x crash y"
    assert ran(tmp_path) == ["x", "crash", "crash", "y"]


def test_the_child_stops_when_idle_and_starts_when_needed(runner, tmp_path):
    assert Runner().child_pid is None
    runner.limits = Limits(stop_after=0)
    for name in "xy":
        runner.submit(Steps(tmp_path, name), "a")
        assert finish(runner, Steps(tmp_path, name), "a").result == name
        until(lambda: runner.child_pid is None)


def test_a_unit_that_hangs_is_ended_and_so_is_a_closed_runners_child(tmp_path):
    job, impatient, patient = Steps(tmp_path, "gate"), Runner(Limits(unit_timeout=0.05)), Runner()
    impatient.submit(job, "a")
    assert "took too long" in finish(impatient, job, "a").error
    patient.submit(job, "a")
    until(lambda: patient.child_pid)
    for runner in (impatient, patient):
        runner.close()
        assert runner.child_pid is None
    with pytest.raises(InputError, match="shutting down"):
        patient.submit(job, "a")


def test_the_child_ends_with_a_parent_that_is_killed(tmp_path):
    """The parent has no guard on its main script, so a child that imported it would submit again."""
    script = tmp_path / "server.py"
    script.write_text(
        "import pickle, sys, time\n"
        "from bayeslab.study.jobs import Runner\n"
        "Runner().submit(pickle.load(sys.stdin.buffer), 'a')\n"
        "time.sleep(300)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    parent = subprocess.Popen([sys.executable, script], env=environment, **pipes)
    try:
        parent.stdin.write(pickle.dumps(Steps(tmp_path, "gate")))
        parent.stdin.flush()
        until(lambda: ran(tmp_path))
        parent.kill()
        parent.communicate(timeout=60)  # The child shares this stderr, which ends only when both have gone.
    finally:
        parent.kill()
        (tmp_path / "gate").touch()
    assert ran(tmp_path) == ["gate"]


@pytest.mark.parametrize(
    "job", [Study(Settings(n=512, k=128), 200), Sweep(50), LabelStudy(Settings(n=512, k=128), repeats=5000)]
)
def test_too_much_work_is_refused_with_advice_that_works(job):
    runner = Runner()
    with pytest.raises(InputError, match="Lower the repeats") as refusal:
        runner.submit(job, "a")
    assert runner.child_pid is None
    allowed = int(re.search(r"repeats to (\d+)", str(refusal.value))[1])
    runner.check(replace(job, repeats=allowed))
    with pytest.raises(InputError):
        runner.check(replace(job, repeats=allowed + 1))
