"""The time between pictures while a slider is dragged in Chromium, and until an embed's first picture."""

import time
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Browser

from benchmarks.common import Bench, Row, judge
from benchmarks.repaint import SCREEN, chromium, laps, thumb_of

_SECONDS = 2.0
_TARGETS = dict.fromkeys(("model", "map", "laplace", "calibration"), (0.05, None))
_TARGETS |= dict.fromkeys(("", "vi", "mcmc", "compare", "evaluation"), (0.15, 0.05))
# A picture counts in the first task after the frame that holds it.
_CLOCK = """
window.pictures = [];
addEventListener("lab-painted", () => setTimeout(() => pictures.push(performance.now())));
"""


def between_pictures(browser: Browser, url: str, key: str) -> float:
    """The length of one steady sweep along a slider, in milliseconds, over the pictures that it brought."""
    with browser.new_context(viewport=SCREEN) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.add_init_script(_CLOCK)
        page.goto(url)
        page.wait_for_selector(".lab-board[data-paints]")
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.wait_for_timeout(400)
        track = thumb_of(page, key).locator("..").bounding_box()
        y = track["y"] + track["height"] / 2
        page.mouse.move(track["x"] + 0.02 * track["width"], y)
        first, began = page.evaluate("performance.now()"), time.perf_counter()
        page.mouse.down()
        while (share := (time.perf_counter() - began) / _SECONDS) < 1:
            page.mouse.move(track["x"] + (0.02 + 0.96 * share) * track["width"], y)  # It waits for a frame.
        last, pictures = page.evaluate("[performance.now(), pictures]")
        page.mouse.up()
        page.wait_for_selector(".lab-board[aria-busy=false]")
    count = sum(at > first for at in pictures)
    return (last - first) / count if count else float("inf")


def first_picture(browser: Browser, url: str) -> float:
    """Milliseconds from the start of a visit, with nothing in the browser's cache."""
    with browser.new_context(viewport=SCREEN) as context:
        page = context.new_page()
        page.add_init_script(_CLOCK)
        page.goto(url, wait_until="commit")
        return page.wait_for_function("pictures[0]", polling=100, timeout=120_000).json_value()


def measure(bench: Bench) -> Iterator[Row]:
    app, plain = (f"http://127.0.0.1:{server.port}" for server in (bench.one_process(), bench.plain_page()))
    drags, releases, visits = bench.size((3, 7, 5), (1, 2, 1))
    with chromium() as browser:
        before = laps(browser, plain, releases, plain=True)
        gaps = {}
        for page in _TARGETS:
            key = "w1" if page == "model" else "prior_sd"  # The sigmoid does not depend on the prior.
            urls = (f"{app}/{page}?seed={bench.seed()}" for _ in range(drags))
            gaps[page] = median(between_pictures(browser, url, key) for url in urls)
        theirs = median(before + laps(browser, plain, releases, plain=True))
        pairs = [
            [
                first_picture(browser, f"{app}/{path}?seed={bench.seed()}")
                for path in ("embed/laplace", "laplace")
            ]
            for _ in range(visits)
        ]
    for page, gap in gaps.items():
        yield Row(
            f"Between pictures in a drag on /{page}",
            f"{gap / theirs:.3f}× the plain page's release to repaint ({gap:,.0f} against {theirs:,.0f} ms)",
            judge(gap / theirs, "≤", *_TARGETS[page]),
        )
    embed, full = map(median, zip(*pairs, strict=True))
    yield Row(
        "An embed's first picture",
        f"{embed / full:.2f}× the full page's ({embed:,.0f} against {full:,.0f} ms)",
        judge(embed / full, "≤", 0.5),
    )
