"""The studies' runner, with a real second process."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bayeslab import InputError
from bayeslab.app import jobs
from bayeslab.app.page import Study, View
from bayeslab.app.settings import Settings
from bayeslab.study.experiment import experiment
from bayeslab.study.labels import label_study
from bayeslab.study.simulation import Scenario
from bayeslab.study.sweep import sweep
from tests.app.toy_series import steps

AWAY = set()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


def view_of(series):
    return View("view", "View", print, study=Study(lambda settings: series))


def result(series):
    view = view_of(series)
    return view.study.result(jobs.so_far(view, Settings()))


def finish(runner, series, visitor):
    until(lambda: runner.status(series, visitor).state in ("idle", "failed"))
    return result(series)


def ran(folder):
    return (folder / "log").read_text().split() if (folder / "log").exists() else []


@pytest.fixture(scope="module")
def shared_runner():
    """The tests share one process, because starting it means importing JAX."""
    runner = jobs.Runner(lambda visitor: visitor not in AWAY)
    yield runner
    runner.close()


@pytest.fixture
def runner(shared_runner):
    yield shared_runner
    AWAY.clear()
    for visitor, series in list(shared_runner._asked):
        shared_runner.cancel(series, visitor)


def test_the_other_process_gives_way_to_the_server_and_agrees_with_the_library(runner, tmp_path):
    small = Scenario(n=20, k=2, n_test=50)
    study, niceness = experiment(small, 3), steps(tmp_path, "niceness")
    runner.submit(study, "a")
    runner.submit(niceness, "b")
    assert finish(runner, study, "a").outcomes == study.run().outcomes
    assert len(result(experiment(small, 5)).outcomes) == 3
    assert finish(runner, niceness, "b") == [min(os.nice(0) + 10, 19)]


def test_results_fill_in_and_are_shared(runner, tmp_path):
    job, more = steps(tmp_path, "x y gate z"), steps(tmp_path, "x y more")
    assert (runner.status(job, "a").state, result(job)) == ("idle", [])
    runner.submit(job, "a")
    until(lambda: "gate" in ran(tmp_path))
    status = runner.status(job, "a")
    assert (status.state, result(job), status.seconds_left > 0) == ("running", ["x", "y"], True)
    (tmp_path / "gate").touch()
    assert finish(runner, job, "a") == ["x", "y", "gate", "z"]
    runner.submit(more, "b")
    assert finish(runner, more, "b") == ["x", "y", "more"]
    assert ran(tmp_path) == ["x", "y", "gate", "z", "more"]


def test_a_study_can_be_run_to_its_end_in_this_process_and_only_once(tmp_path):
    view, told = view_of(steps(tmp_path, "x y")), []
    ended = jobs.to_the_end(view, Settings(), lambda *call: told.append(call))
    assert (view.study.result(ended), told) == (["x", "y"], [(1, 2), (2, 2)])
    assert jobs.to_the_end(view, Settings()) == ended != Settings()
    assert ran(tmp_path) == ["x", "y"]


def test_jobs_take_turns_and_the_rest_queue(runner, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "AT_ONCE", 2)
    monkeypatch.setattr(jobs, "MOST_WAITING", 2)
    names = {"a": "gate a2 a3", "b": "b1 b2", "c": "c1", "d": "d1"}
    asked = {visitor: steps(tmp_path, words) for visitor, words in names.items()}
    for visitor, job in asked.items():
        runner.submit(job, visitor)
        until(lambda: ran(tmp_path))
    statuses = [runner.status(job, visitor) for visitor, job in asked.items()]
    assert [s[:2] for s in statuses] == [("running", 0), ("running", 0), ("queued", 1), ("queued", 2)]
    assert statuses[1].seconds_left < statuses[3].seconds_left
    with pytest.raises(InputError, match="queue of studies is full"):
        runner.submit(steps(tmp_path, "e1"), "e")
    runner.submit(asked["b"], "e")  # A class that runs one link needs one place.
    assert runner.status(asked["b"], "e").state == "running"
    runner.cancel(asked["c"], "c")
    assert runner.status(asked["d"], "d").place == 1
    (tmp_path / "gate").touch()
    for visitor in "abd":
        finish(runner, asked[visitor], visitor)
    assert ran(tmp_path) == ["gate", "a2", "b1", "a3", "b2", "d1"]


@pytest.mark.parametrize(("at_once", "ends"), [(1, [4, 5, 7]), (2, [7, 2, 6])])
def test_the_time_left_counts_sharing_and_waiting(monkeypatch, at_once, ends):
    monkeypatch.setattr(jobs, "AT_ONCE", at_once)
    assert [jobs.finish_time([4, 1, 2], job) for job in range(3)] == ends


def test_a_job_runs_until_its_last_visitor_cancels(runner, tmp_path):
    job, other = steps(tmp_path, "gate1 gate2 never"), steps(tmp_path, "other")
    runner.submit(job, "a")
    runner.submit(job, "b")
    runner.cancel(job, "a")
    assert [runner.status(job, visitor).state for visitor in "ab"] == ["idle", "running"]
    (tmp_path / "gate1").touch()
    until(lambda: "gate2" in ran(tmp_path))
    runner.cancel(job, "b")
    runner.submit(other, "b")
    (tmp_path / "gate2").touch()
    finish(runner, other, "b")
    assert (ran(tmp_path), result(job)) == (["gate1", "gate2", "other"], ["gate1", "gate2"])


def test_a_visitors_second_study_goes_first_and_then_the_first_goes_on(runner, tmp_path):
    old, new = steps(tmp_path, "gate old"), steps(tmp_path, "new1 new2")
    runner.submit(old, "a")
    until(lambda: ran(tmp_path))
    runner.submit(new, "a")
    assert [runner.status(each, "a").state for each in (old, new)] == ["held", "running"]
    (tmp_path / "gate").touch()
    finish(runner, old, "a")
    assert ran(tmp_path) == ["gate", "new1", "new2", "old"]


def test_a_job_waits_while_its_tab_is_gone_and_needs_no_asking_once_it_is_back(runner, tmp_path):
    left, other = steps(tmp_path, "gate last"), steps(tmp_path, "x y")
    runner.submit(left, "a")
    until(lambda: ran(tmp_path))
    AWAY.add("a")
    runner.submit(other, "b")
    (tmp_path / "gate").touch()
    finish(runner, other, "b")
    assert (ran(tmp_path), runner.status(left, "a reloaded").state) == (["gate", "x", "y"], "left")
    AWAY.clear()
    until(lambda: result(left) == ["gate", "last"])


@pytest.mark.parametrize(("name", "message"), [("refuse", "^Lower K.$"), ("bug", "did not expect")])
def test_an_error_is_a_sentence_and_spares_other_jobs(runner, tmp_path, name, message):
    bad, good = steps(tmp_path, f"x {name} never"), steps(tmp_path, "y z")
    runner.submit(bad, "a")
    runner.submit(good, "b")
    assert (finish(runner, bad, "a"), finish(runner, good, "b")) == (["x"], ["y", "z"])
    assert re.search(message, runner.status(bad, "a").error)
    assert "secret" not in runner.status(bad, "a").error


def test_a_process_that_crashes_or_hangs_is_reported_and_replaced(runner, tmp_path, monkeypatch):
    job, stuck = steps(tmp_path, "x crash y"), steps(tmp_path, "gate")
    runner.submit(job, "a")
    finish(runner, job, "a")
    assert "process that runs studies stopped" in runner.status(job, "a").error
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "TIMEOUT", 0.05)
        runner.submit(stuck, "b")
        finish(runner, stuck, "b")
    assert "took too long" in runner.status(stuck, "b").error
    (tmp_path / "mended").touch()
    runner.submit(job, "a")
    assert finish(runner, job, "a") == ["x", "crash", "y"]
    assert ran(tmp_path).count("x") == 1


def test_the_other_process_ends_with_a_server_that_is_killed(tmp_path):
    """The server has no guard on its main script, so a process that imported it would submit again."""
    script = tmp_path / "server.py"
    script.write_text(
        "import pathlib, time\n"
        "from bayeslab.app.jobs import Runner\n"
        "from tests.app.toy_series import steps\n"
        "Runner(bool).submit(steps(pathlib.Path(__file__).parent, 'gate'), 'a')\n"
        "time.sleep(300)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    server = subprocess.Popen([sys.executable, script], env=environment, stderr=subprocess.PIPE)
    try:
        until(lambda: ran(tmp_path))
        server.kill()
        server.communicate(timeout=60)  # They share this stderr, which ends only when both have gone.
    finally:
        server.kill()
        (tmp_path / "gate").touch()
    assert ran(tmp_path) == ["gate"]


@pytest.mark.parametrize(
    "study",
    [
        lambda repeats: experiment(Scenario(n=512, k=128), repeats),
        sweep,
        lambda repeats: label_study(Scenario(n=512, k=128), repeats=repeats),
    ],
)
def test_too_much_work_is_refused_with_advice_that_works(study):
    with pytest.raises(InputError, match="Lower the repeats") as refusal:
        jobs.Runner(bool).submit(study(1000), "a")
    allowed = int(re.search(r"repeats to (\d+)", str(refusal.value))[1])
    assert study(allowed).seconds <= 120 < study(allowed + 1).seconds
    assert [bool(jobs.refusal(study(repeats))) for repeats in (allowed, allowed + 1)] == [False, True]
