import re
from pathlib import Path

import pytest

from bayeslab.app import tour
from bayeslab.app.lab import Lab
from pages import PAGES
from tests.pages.helpers import CACHE
from tests.pages.lessons import LESSONS

LECTURE_STOPS = [stop for stop in tour.stops() if PAGES[stop.page].uses_shared_data]
FAILURES = {"rate-too-large", "rate-too-small", "step-too-large", "step-too-small", "bad-start", "divergence"}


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
