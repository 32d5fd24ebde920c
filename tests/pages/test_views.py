"""Every view draws, at its defaults and on awkward data, or says why it cannot."""

import json
import re
from base64 import b64decode

import numpy as np
import plotly.graph_objects as go
import pytest

from bayeslab import InputError
from bayeslab.app.boards import drawing
from bayeslab.app.boards.cache import MB, Cache
from bayeslab.app.boards.drawing import board, serialise, sitting
from bayeslab.app.controls import Choice, Number, Switch
from bayeslab.app.settings import CONTROLS, DATASETS, Settings
from bayeslab.app.shell.self_study import source
from pages import PAGES
from tests.pages.helpers import LECTURE, lab_at, shown_at

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
VIEWS = [pytest.param(page, view, id=f"{page.slug}/{view.slug}") for page in LECTURE for view in page.views]
AWKWARD = [
    "n=2",
    "n=2&intercept=true&prior_sd=10",
    "n=2000&prior_sd=0.1",
    "dataset=separable&separation=3&prior_sd=10",
    "separation=0&label_noise=0.5&correlation=-0.99",
    "balance=0.01&n=20",
    "dataset=drawn&points=1_1_1",
    "dataset=drawn&points=0_0_1~0_0_0",
    "dataset=drawn&points=1000_-1000_1~-999_1000_0&intercept=true",
    "query_x=0&query_y=0",
    "query_x=1e15&query_y=-1e15&pick_x=1e15&pick_y=0&across=0&up=0",
    "dataset=penguins",
    "dataset=moons&n=40&features=rbf&across=16&up=0",
]


def length(packed):
    return len(b64decode(packed["bdata"])) // int(packed["dtype"][1])


def check(shown):
    """What the browser relies on."""
    json.loads(serialise("view", shown))
    words = " ".join([shown.caption, *shown.formula, *shown.frames, *shown.warnings])
    assert shown.caption.count("**") % 2 == 0
    assert not re.search(r"\b(nan|inf|None)\b", words), words
    cells = set(shown.grid) - set("/.") or set("abcdefg"[: len(shown.panels)])
    assert len(cells) == len(shown.panels) > 0
    assert len(shown.rows) == shown.grid.count("/") + 1
    for panel in shown.panels:
        if "table" in panel:
            assert {len(row) for row in panel["table"]["rows"]} == {len(panel["table"]["head"])}
            continue
        assert panel["layout"]["meta"]["alt"]
        for axis in (panel["layout"]["xaxis"], panel["layout"]["yaxis"]):
            assert axis["title"]["text"]
            assert axis["range"][0] < axis["range"][1]
        for trace in panel["data"]:
            if film := trace.get("meta", {}).get("film"):
                assert len(film.get("windows") or film["z"]) == len(shown.frames)
            if isinstance(trace.get("x"), dict):
                assert length(trace["x"]) == length(trace["y"])


@pytest.mark.parametrize(("page", "view"), VIEWS)
def test_defaults_are_valid_plotly_with_no_warning(page, view):
    shown = view.draw(lab_at())
    check(shown)
    assert not shown.warnings
    assert view.formula
    for panel in shown.panels:
        if "table" not in panel:
            assert len(go.Figure(panel).data) == len(panel["data"])
    assert all("def " in source(function) for function in view.code)
    assert view.code


@pytest.mark.parametrize("query", AWKWARD)
def test_awkward_data_give_a_picture_or_a_sentence(query):
    lab, refused = lab_at(query), []
    for page in LECTURE:
        for view in page.views:
            try:
                check(view.draw(lab))
            except InputError:
                refused.append(view.slug)
        for question in page.questions:
            try:
                right, why = question.answer(lab)
            except InputError:
                continue
            assert 0 <= right < len(question.options)
            assert "nan" not in why.split()
    assert set(refused) <= {"errors", "runaway"}


def ends(key):
    control = CONTROLS[key]
    if isinstance(control, Number):
        return control.low, control.high
    return (False, True) if isinstance(control, Switch) else tuple(control.options)


@pytest.mark.parametrize(("page", "view"), [each for each in VIEWS if each.values[1].controls])
def test_each_control_at_its_ends(page, view):
    for key in view.controls + view.more:
        assert isinstance(CONTROLS[key], Number | Switch | Choice)
        for value in ends(key):
            by_hand = {"tuning": "hand"} if key in ("step_size", "leapfrog") else {}
            check(view.draw(lab_at().but(**{key: value}, **by_hand)))


@pytest.mark.parametrize("dataset", [name for name in DATASETS if name not in ("drawn", "upload")])
def test_no_data_set_opens_on_a_warning(dataset):
    for page in LECTURE:
        assert not page.views[0].draw(lab_at(f"dataset={dataset}")).warnings, page.slug
    assert not shown_at(f"map?dataset={dataset}&optimiser=newton").warnings


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("map?rate=10", "Lower the learning rate"),
        ("vi?vi_rate=10&vi_steps=30", "learning rate"),
        ("vi?vi_steps=5", "raise the steps"),
        ("mcmc?sampler=metropolis&step_size=20", "stuck"),
        ("mcmc?sampler=hmc&step_size=20", "diverged"),
        ("mcmc?view=predictive&sampler=metropolis&step_size=0.001", "crawl"),
        ("evaluation?dataset=drawn&points=1_1_1~-1_0_0", "flatters"),
        ("evaluation?view=curves&dataset=drawn&points=1_1_1", "one class"),
        ("calibration?view=temperature&dataset=separable&separation=3", "end of the range"),
    ],
)
def test_a_bad_setting_is_drawn_and_its_cause_named(link, cause):
    shown = shown_at(link)
    check(shown)
    assert cause in " ".join(shown.warnings)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("laplace?dataset=drawn", "no points yet"),
        ("laplace?dataset=upload", "no table yet"),
        ("compare?view=errors&dataset=moons&features=rbf", "NUTS reference"),
        ("mcmc?n=2000&draws=5000&chains=8&leapfrog=100", "Lower the leapfrog steps"),
        ("vi?n=2000&vi_steps=3000&samples=100", "Lower the steps"),
    ],
)
def test_a_refusal_names_its_cure(link, cause):
    with pytest.raises(InputError, match=cause):
        shown_at(link)


def test_one_class_and_two_points_get_a_word():
    assert "class 1" in lab_at("dataset=drawn&points=1_1_1~2_1_1~3_0_1").notes[0]
    assert "mostly the prior" in lab_at("n=2").notes[0]
    assert not lab_at().notes


def test_an_empty_canvas_shows_the_prior():
    assert "the posterior is the prior" in shown_at("data?view=draw&dataset=drawn").caption


def test_the_long_reference_is_labelled_and_runs_only_when_asked_for():
    query = "dataset=moons&n=40&features=rbf"
    assert lab_at(query).truth is None
    shown = shown_at(f"laplace?{query}&reference=true")
    assert "NUTS reference" in json.dumps(shown.panels[0])
    assert "Exact" not in json.dumps(shown.panels[0])
    assert "long NUTS run" in lab_at(f"{query}&reference=true").notes[0]


def test_a_truth_that_cannot_be_trusted_says_so_wherever_it_is_drawn(monkeypatch):
    monkeypatch.setattr("bayeslab.inference.exact.grid_warnings", lambda grid: ["Too sharp."])
    monkeypatch.setattr(drawing, "SHARED", Cache(10 * MB))
    for slug, expected in (("laplace", 1), ("", 1), ("compare", 1), ("calibration", 0)):
        drawn = json.loads(board(sitting(PAGES[slug], Settings())))
        assert sum("Too sharp." in warning for warning in drawn["warnings"]) == expected


def test_compared_methods_share_their_axes_and_colour_scale():
    for view in ("posteriors", "surfaces", "variances", "errors"):
        panels = [p for p in shown_at(f"compare?view={view}").panels if "scaleanchor" in p["layout"]["yaxis"]]
        frames = {(*p["layout"]["xaxis"]["range"], *p["layout"]["yaxis"]["range"]) for p in panels}
        scales = {(p["data"][0].get("zmin"), p["data"][0].get("zmax")) for p in panels}
        assert (len(panels) >= 5, len(frames), len(scales)) == (True, 1, 1)


def test_every_page_asks_two_or_three_questions():
    assert {len(page.questions) for page in PAGES.values()} <= {2, 3}


def test_an_answer_follows_the_settings():
    warmer_or_colder = PAGES["calibration"].questions[0]
    answers = [warmer_or_colder.answer(lab_at(f"prior_sd={sd}")).right for sd in (0.2, 10)]
    assert [warmer_or_colder.options[i] for i in answers] == ["Below 1", "Above 1"]


def test_the_live_formula_has_the_current_numbers():
    (formula,) = shown_at("model?w1=2&w2=0.5&query_x=1&query_y=-1").formula
    assert formula.endswith(rf"\sigma(1.50) = {1 / (1 + np.exp(-1.5)):.3f}")
