"""What a student sees when the server is overloaded, or has a bug."""

import sys

from playwright.sync_api import expect

from tests.browser.driver import Visitor, serving

# The real server, but with a bug at one prior sd, and with no room in its queue while a file exists.
PROGRAM = """
import pathlib, sys, threading, time
from bayeslab.hosting import cli
from bayeslab.app.boards import drawing, turns, warmup

warmup.plan = lambda: iter(())
turns._LONG_SECONDS = 1e9
jam, real_board = pathlib.Path(sys.argv.pop(1)), drawing.board

def hog():
    with turns.taking(turns.Turn()):
        while jam.exists():
            time.sleep(0.05)

def board(at, *rest):
    if at.lab.settings.prior_sd == 3.05:
        raise KeyError(drawing.__file__)
    for _ in range(2 * jam.exists()):
        threading.Thread(target=hog, daemon=True).start()
        time.sleep(0.1)
    return real_board(at, *rest)

drawing.board = board
cli.main()
"""


def test_a_bug_gives_a_sentence_and_a_full_queue_gives_a_place(usual_browser, tmp_path, capfd):
    jam = tmp_path / "jam"
    with serving([sys.executable, "-c", PROGRAM, jam, "--port"]) as address, usual_browser.new_page() as page:
        student = Visitor(page, address).open("laplace")
        slider = page.locator(".st-key-prior_sd").get_by_role("slider")
        slider.press("ArrowRight")
        expect(page.get_by_text("Something went wrong")).to_be_visible(timeout=30_000)
        assert [word for word in ("Traceback", "KeyError", ".py") if word in page.inner_text("body")] == []
        student.nudge("prior_sd")
        expect(page.get_by_text("Something went wrong")).to_have_count(0)

        jam.touch()
        slider.press("ArrowRight")
        expect(page.get_by_text("in the queue")).to_be_visible(timeout=30_000)
        with student.repaint():
            jam.unlink()
        expect(page.get_by_text("in the queue")).to_have_count(0)
    assert "KeyError" in "".join(capfd.readouterr())
