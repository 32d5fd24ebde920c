import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayeslab import InputError
from bayeslab.app import tour
from bayeslab.app.lab import Lab
from pages import PAGES
from tests.pages.helpers import CACHE
from tests.pages.lessons import LESSONS

LECTURE_STOPS = [stop for stop in tour.stops() if PAGES[stop.page].uses_shared_data]
FAILURES = {"rate-too-large", "rate-too-small", "step-too-large", "step-too-small", "bad-start", "divergence"}
STOP = '[[stop]]\nname = "one"\ntitle = "Première"\nlink = "https://example.org/bayes/vi?view=gap&n=50"\n'


@pytest.mark.parametrize("stop", LECTURE_STOPS, ids=lambda stop: stop.name)
def test_the_lesson_of_each_stop_holds(stop):
    def shown(page=stop.page, **changes):
        lab = Lab(stop.settings.but(**changes), CACHE)
        return PAGES[page].view(lab.settings.view).draw(lab)

    assert LESSONS[stop.name](shown().numbers, lambda *page, **changes: shown(*page, **changes).numbers)
    assert bool(shown().warnings) == (stop.name in FAILURES)


def test_the_teaching_guide_has_every_stop_as_the_tour_has_it():
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert re.findall(r"\(http://localhost:8501/\?stop=([\w-]+)\)", guide) == [
        stop.name for stop in tour.stops()
    ]
    assert all(stop.see in guide for stop in tour.stops())


def read(tmp_path, content):
    (tmp_path / "tour.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return tour.read_tour(tmp_path / "tour.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_instructors_file_with_a_pasted_address(tmp_path, encoding, line_end):
    (stop,) = read(tmp_path, STOP.replace("\n", line_end).encode(encoding))
    assert (stop.title, stop.page, stop.settings.view, stop.settings.n) == ("Première", "vi", "gap", 50)
    assert stop.move == PAGES["vi"].view("gap").controls


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", r"no \[\[stop\]\]"),
        ("[[stop]\n", "line 1"),
        (STOP.encode("latin-1"), "UTF-8"),
        (STOP + STOP, "Stop 2 .* also named"),
        (STOP + "moves = []", "'moves' is not one of"),
        (STOP + 'move = ["view"]', "not a control"),
        (STOP + "see = 3", "see must be text"),
        (STOP.replace("n=50", "n=0"), "sets n to"),
        (STOP.replace("gap", "gaps"), "no view 'gaps'"),
        (STOP.replace("/vi", "/vj"), "no page 'vj'"),
        (STOP.replace('"one"', '"o n e"'), "its name must be"),
        (STOP.replace("title", "#"), "no title"),
    ],
)
def test_a_fault_in_a_tour_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(STOP)), st.integers(0, 5), st.binary(max_size=6))
def test_a_damaged_tour_gives_stops_or_an_input_error(tmp_path_factory, at, cut, junk):
    raw = STOP.encode()
    try:
        stops = read(tmp_path_factory.getbasetemp(), raw[:at] + junk + raw[at + cut :])
    except InputError:
        return
    assert stops[0].page in PAGES
