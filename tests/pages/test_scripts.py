"""A downloaded script prints the numbers that its page shows."""

import re
import subprocess
import sys

import numpy as np
import pytest

import bayeslab as bl
from pages import PAGES
from tests.pages.helpers import LECTURE, lab_at

SETTINGS = [
    "dataset=xor&n=40&seed=7&prior_sd=1.5&threshold=0.3&bins=7&temperature=2&objective=log-loss&method=mcmc",
    "dataset=penguins&sampler=metropolis&step_size=0.7&bad_start=true&family=diag&query_x=45&query_y=17&w0=1",
    "points=1_2_1~-1_0.5_0~0.25_0.25_0~0_1_1&optimiser=newton",
]


@pytest.mark.parametrize("query", SETTINGS)
@pytest.mark.parametrize("page", LECTURE, ids=lambda page: page.slug)
def test_script_gives_the_pages_numbers(page, query):
    lab, printed, numbers = lab_at(query), {}, {}
    exec(page.script(lab), {"print": lambda name, value: printed.update({name[:-1]: value})})
    for view in reversed(page.views):
        numbers |= view.draw(lab).numbers
    assert printed
    for name, value in printed.items():
        np.testing.assert_allclose(value, numbers[name], rtol=1e-6, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("page", LECTURE, ids=lambda page: page.slug)
def test_script_is_short_and_uses_public_names(page):
    text = page.script(lab_at())
    assert set(re.findall(r"\bbl\.(\w+)", text)) <= set(bl.__all__)
    assert len(text.splitlines()) < 60


def test_script_runs_on_its_own(tmp_path):
    lab, page = lab_at("prior_sd=2"), PAGES["laplace"]
    (tmp_path / "script.py").write_text(page.script(lab), encoding="utf-8")
    output = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    evidence = float(re.search(r"log evidence: (\S+)", output.stdout)[1])
    assert f"{evidence:.2f}".replace("-", "−") in page.views[0].draw(lab).caption
