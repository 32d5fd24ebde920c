"""Studies as a visitor runs them."""

import csv
import re

from playwright.sync_api import expect

from tests.browser.driver import PATIENCE
from tests.hosting.helpers import eventually


def button(visitor, name):
    return visitor.page.locator(".st-key-study").get_by_role("button", name=name)


def wait_for_words(visitor, selector, pattern):
    expect(visitor.page.locator(selector)).to_contain_text(re.compile(pattern), timeout=PATIENCE)


def test_a_study_fills_in_can_be_cancelled_and_is_shared(visit):
    link = "full-bayes?view=experiment&study_n=32&k=2&n_test=2000&study_seed=11"
    first = visit(f"{link}&repeats=200")
    assert "Press Run" in first.caption
    button(first, "Run").click()
    wait_for_words(first, ".st-key-study", r"of 200 repeats done\. About \d+ (s|min) left")
    wait_for_words(first, ".lab-caption", r"Over \d+ data sets")
    button(first, "Cancel").click()
    expect(button(first, "Run")).to_be_enabled(timeout=PATIENCE)
    assert 2 <= int(re.search(r"(\d+) of 200", first.page.inner_text(".st-key-study"))[1]) < 200

    second = visit(f"{link}&repeats=2")
    assert "Over 2 data sets" in second.caption
    assert button(second, "Run").is_disabled()
    second.nudge("repeats")
    second.nudge("true_sd")
    button(second, "Run").click()
    wait_for_words(second, ".lab-caption", "Over 3 data sets")
    expect(button(second, "Run")).to_be_disabled(timeout=PATIENCE)


def test_a_study_goes_on_while_its_owner_is_on_another_page_and_says_why_a_reload_stopped_it(visit):
    link = "full-bayes?view=experiment&study_n=32&k=8&n_test=2000&study_seed=12&repeats=200"
    owner = visit(link)
    button(owner, "Run").click()
    expect(button(owner, "Cancel")).to_be_visible(timeout=PATIENCE)
    owner.go_to("Laplace")
    watcher = visit(link)

    def done():
        return int(re.search(r"(\d+) of 200", watcher.open(link).page.inner_text(".st-key-study"))[1])

    first = done()
    eventually(lambda: done() > first + 1, 120)
    owner.page.reload()
    eventually(lambda: done() and "closed or reloaded" in watcher.page.inner_text(".st-key-study"))


def test_too_much_work_is_refused_and_the_sweep_downloads(visit):
    visitor = visit("full-bayes?view=sweep&sweep_repeats=10&study_prior_sd=3")
    assert "Lower the repeats to" in visitor.page.inner_text(".st-key-study")
    assert button(visitor, "Run").is_disabled()
    visitor.nudge("study_prior_sd", "ArrowLeft")
    assert "These are Carpenter's figures" in visitor.caption
    button(visitor, "Run").click()
    wait_for_words(visitor, ".lab-caption", "Every fit converged")
    button(visitor, "Cancel").click()
    with visitor.page.expect_download() as download:
        visitor.page.locator(".st-key-study").get_by_role("link", name="Download CSV").click()
    row = next(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [row[key] for key in ("n", "k", "method", "carpenter_log_loss")] == ["8", "2", "bayes", "0.89"]
    assert float(row["log_loss"]) > 0


def test_the_query_point_can_be_dragged(visit):
    visitor = visit("full-bayes?small_k=2&star_x=-2&star_y=2")
    caption = visitor.caption
    with visitor.repaint():
        visitor.drag(0, (-2, 2), (3, -3))
    assert abs(float(visitor.query["star_x"]) - 3) < 0.1
    assert visitor.caption != caption
