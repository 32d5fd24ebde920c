"""The full-Bayes page: what each view reports, what its tour stop teaches, and its script."""

import json
import sys
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qsl, urlencode

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import stats
from streamlit.testing.v1 import AppTest

import bayeslab as bl
from bayeslab.app import tour
from bayeslab.app.boards import drawing
from bayeslab.app.boards.cache import MB, Cache
from bayeslab.app.controls import Choice
from bayeslab.app.lab import Lab
from bayeslab.app.links import read_link
from bayeslab.app.settings import CONTROLS, Settings
from bayeslab.app.shell import studies
from bayeslab.study import experiment, jobs, note
from bayeslab.study.simulation import simulate
from bayeslab.study.summary import margin
from pages.full_bayes import PAGE

CACHE = Cache(64 * MB)
SMALL = "view=experiment&study_n=8&k=2"
run_unit = cache(lambda unit: unit.run())


def lab_at(link):
    settings, problems = read_link(dict(parse_qsl(link)))
    assert problems == []
    return Lab(settings, CACHE)


def checked(shown):
    """It can be sent to the browser, and every chart is valid Plotly with a text alternative."""
    drawing.serialise("view", shown)
    for panel in shown.panels:
        if "table" not in panel:
            go.Figure(panel)
            assert panel["layout"]["meta"]["alt"]
    assert "undefined" not in shown.caption
    return shown


def before(link):
    lab = lab_at(link)
    return checked(PAGE.view(lab.settings.view).draw(lab))


def result_of(link, keep=lambda unit: True):
    lab = lab_at(link)
    work = PAGE.view(lab.settings.view).study.work(lab)
    return work.collect([run_unit(unit) for unit in work.units() if keep(unit)])


def drawn_with(link, result):
    lab = lab_at(link)
    return checked(PAGE.view(lab.settings.view).study.draw(lab, result))


def after(link, keep=lambda unit: True):
    return drawn_with(link, result_of(link, keep))


def cells(panel):
    return panel["data"][-1]["text"]


# The lessons of the tour's stops


def at(stop, **changes):
    return urlencode(tour.find(stop).query | changes)


def test_averaging_beats_single_draws_and_map_catches_up_with_more_data():
    few, many = before(at("why-average")).numbers, before(at("why-average", small_n=512)).numbers
    bayes, point, mean = (f"{name} loss on one data set" for name in ("Full Bayes", "MAP", "Posterior mean"))
    assert few[bayes] + 0.03 < few[point] < few[mean] < few["mean loss of a draw"]
    assert few["draws that lose more than full Bayes"] > 0.95
    assert abs(few["Full Bayes P at x*"] - 0.5) < abs(few["MAP P at x*"] - 0.5) - 0.1
    assert abs(many[point] - many[bayes]) < 0.003


def test_exaggerating_costs_log_loss_and_saves_absolute_loss():
    found = before(at("proper-scores")).numbers
    assert found["log loss of your forecast"] == pytest.approx(-0.7 * np.log(0.9) - 0.3 * np.log(0.1))
    assert found["log loss of your forecast"] > found["log loss of the truth"]
    assert found["absolute loss of your forecast"] == pytest.approx(0.34)
    assert found["absolute loss of the truth"] == pytest.approx(0.42)


def test_at_the_notes_settings_full_bayes_beats_point_estimates_but_not_laplace():
    shown = after(at("carpenters-experiment"))
    gap = shown.numbers
    assert gap["posterior-mean - bayes"] > gap["map - bayes"] > 4 * gap["map - bayes, standard error"]
    assert gap["laplace - bayes"] < -4 * gap["laplace - bayes, standard error"]
    assert "**beats** MAP, the posterior mean" in shown.caption
    assert "**loses to** Laplace." in shown.caption
    assert [3, 1] in shown.panels[-1]["table"]["best"]  # Laplace's log loss.
    assert "σ is 4 × the true sd" in shown.caption


def test_the_margin_vanishes_under_a_tight_right_prior():
    wide = after(at("carpenters-experiment")).numbers
    tight = after(at("margin-vanishes")).numbers
    assert abs(tight["map - bayes"]) < min(0.005, wide["map - bayes"] / 10)
    assert all(tight[f"{name} log_loss"] < wide[f"{name} log_loss"] for name in experiment.METHODS[:-1])


def test_the_sweeps_gap_is_where_points_are_few():
    shown = after(at("where-averaging-pays"), lambda unit: unit.settings.k <= 8)  # The rest are slow.
    assert shown.numbers["gap with one point or fewer per predictor"] > 0.1
    assert abs(shown.numbers["gap with 16 or more points per predictor"]) < 0.005
    assert cells(shown.panels[0])[-1] == "<b>–</b><br>his 0.20"  # It has not run, so it has no result.


def test_soft_labels_lead_tenfold_and_by_less_when_noisy():
    def lead(link):
        found = after(link).numbers
        return found["sampled mean weight error"] / found["soft mean weight error"]

    assert 8 < lead(at("soft-labels")) < 13
    assert 1 < lead(at("soft-labels", soft_noise=2)) < 4


def test_only_the_prior_holds_back_thresholded_weights():
    usual, wide = (before(at("thresholded-labels", **more)).numbers for more in ({}, {"study_prior_sd": 10}))
    assert wide["sampled length"] == pytest.approx(usual["sampled length"], rel=0.02)
    assert wide["thresholded length"] > 2 * usual["thresholded length"] > 10 * usual["truth length"]
    assert wide["thresholded test loss"] > usual["thresholded test loss"] > usual["sampled test loss"]


# The views


@pytest.mark.parametrize("view", PAGE.views, ids=lambda view: view.slug)
def test_a_view_draws_at_the_ends_of_its_controls(view):
    for key in (*view.controls, *view.side):
        control = CONTROLS[key]
        for value in control.options if isinstance(control, Choice) else (control.low, control.high):
            assert before(f"view={view.slug}&{key}={value}").panels


def test_the_pages_keys_are_its_own():
    assert {key for view in PAGE.views for key in (*view.controls, *view.side)} <= set(PAGE.controls)


def test_the_forecast_at_a_dragged_star_matches_quadrature():
    link = "small_k=2&star_x=2&star_y=-1"
    found, train = before(link).numbers, simulate(replace(note.SETTINGS, n=16, k=2)).train
    exact, point = (bl.fit(train.X, train.y, m, prior_sd=2).predict([[2, -1]])[0] for m in ("exact", "map"))
    assert found["Full Bayes P at x*"] == pytest.approx(exact, abs=0.03)
    assert found["MAP P at x*"] == pytest.approx(point, abs=1e-6)


def test_the_notes_figures_are_marked_as_his_and_shown_only_at_his_settings():
    assert "Carpenter's log loss was **0.27**" in before("view=experiment").caption
    assert before("view=experiment").numbers == before("view=sweep").numbers == {}
    assert "0.27" not in json.dumps(before("view=experiment&study_prior_sd=1").panels[-1])
    assert "Carpenter's" in before("view=sweep").panels[0]["layout"]["title"]["text"]
    assert cells(before("view=sweep").panels[0])[0] == "<b>0.03</b>"  # 0.92 − 0.89
    assert set(cells(before("view=sweep&rival=laplace").panels[0])) == {"<b>–</b>"}
    assert before("view=labels").panels[-1]["table"]["rows"][0][-1] == "0.15, 0.22, 0.28"
    assert before("view=labels&soft_noise=1").panels[-1]["table"]["rows"][0][-1] == "–"


def test_a_verdict_needs_an_interval_that_leaves_out_zero():
    assert "An error bar needs two" in after(f"{SMALL}&repeats=1").caption
    loss = result_of(f"{SMALL}&repeats=3").log_loss
    test = stats.ttest_rel(loss["map"], loss["bayes"])
    assert margin(loss["map"] - loss["bayes"]) == pytest.approx(np.ptp(test.confidence_interval()) / 2)
    assert test.pvalue > 0.05
    unclear = after(f"{SMALL}&repeats=3")
    assert "**cannot be told from** MAP" in unclear.caption
    assert unclear.panels[-1]["table"]["best"] == []
    assert "**loses to** MAP" in after("view=experiment&repeats=10&score=absolute-loss").caption


def test_unconverged_fits_are_flagged():
    good = result_of(f"{SMALL}&repeats=3")
    bad = good.outcomes[0]._replace(sampler=good.diagnostics[0]._replace(rhat=1.3, converged=False))
    bad = bad._replace(warnings=tuple(bad.sampler.warnings))
    shown = drawn_with(SMALL, replace(good, outcomes=(bad, *good.outcomes[1:])))
    assert "converged on 2 of 3: worst R-hat 1.3" in shown.caption
    assert "cannot be trusted" in shown.warnings[0]
    swept = drawn_with("view=sweep", PAGE.view("sweep").study.work(lab_at("")).collect([bad]))
    assert "⚠" in cells(swept.panels[1])[0]
    assert "⚠ marks 1 cell" in swept.caption


@pytest.mark.parametrize(
    ("question", "link", "right"),
    [
        (0, "", "Full Bayes"),
        (0, "small_n=8&n_test=500&study_seed=2", "MAP"),
        (1, "", "0 or 1"),
        (1, "true_p=0.5", "It makes no difference"),
        (2, "", "The probabilities"),
    ],
)
def test_answers_follow_the_settings(question, link, right):
    asked = PAGE.questions[question]
    assert asked.options[asked.answer(lab_at(link)).right] == right


def test_the_script_prints_the_pages_numbers(monkeypatch, capsys):
    link = "study_n=32&k=8&rho=0.5&repeats=2&study_seed=3&score=rmse&soft_noise=1&true_p=0.2&study_prior_sd=1"
    numbers = dict(after(f"{link}&view=experiment").numbers)
    for view in ("averaging", "proper", "labels"):
        numbers |= before(f"{link}&view={view}").numbers
    monkeypatch.setattr(sys, "argv", ["script.py", "--study"])
    exec(PAGE.script(lab_at(link)), {})
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert len(printed) == 33
    for name, value in printed.items():
        assert float(value) == pytest.approx(numbers[name], abs=1e-5), name


def _experiment_on_screen():
    from bayeslab.app.shell import studies
    from pages.full_bayes import PAGE

    studies.show(PAGE, PAGE.view("experiment"))


def test_a_visitor_who_must_wait_is_told_their_place(monkeypatch):
    monkeypatch.setattr(studies, "_runner", jobs.Runner(jobs.Limits(at_once=1, waiting=1)))
    monkeypatch.setattr(studies.components, "board", lambda board: None)
    try:
        studies.runner().submit(experiment.Study(note.SETTINGS, 200), "someone else")
        second, third = (AppTest.from_function(_experiment_on_screen, default_timeout=60) for _ in range(2))
        third.session_state["settings"] = Settings(study_seed=1)
        for app in (second, third):
            app.run().button[0].click().run()
        assert "you are number 1 in the queue" in second.get("progress")[0].proto.text
        assert second.button[0].label == "Cancel"
        assert "queue of studies is full" in third.warning[0].value
        second.session_state["settings"] = Settings(k=8)  # New settings give up the place.
        second.run()
        assert third.button[0].click().run().button[0].label == "Cancel"
    finally:
        studies.close()
