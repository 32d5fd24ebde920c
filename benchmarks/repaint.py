"""From the release of the prior's slider to the repaint in Chromium, against the plain page."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.common import CORE_PAGES, Bench, Row, judge

SCREEN = {"width": 1366, "height": 768}
# Both clocks start at the browser's own time stamp for the release, and stop in the first task after the
# frame that has the new charts. The app says when it has drawn them. The plain page has when all three of
# its titles show the slider's value: Plotly draws a title in the same task as the traces. Previews
# are refused, as by a busy server, or the picture would be there before the release.
_CLOCK = """
window.laps = [];
let released = null;
const get = fetch;
fetch = (url, how) => (how?.headers?.["Lab-Preview"] ? Promise.resolve(Response.error()) : get(url, how));
const stop = () => {
  const began = released;
  released = null;
  requestAnimationFrame(() => setTimeout(() => laps.push(performance.now() - began)));
};
addEventListener("pointerup", (event) => (released = event.timeStamp), true);
addEventListener("lab-painted", () => released !== null && stop());
if (PLAIN) new MutationObserver(() => {
  if (released === null) return;
  const value = Number(document.querySelector(".st-key-prior_sd input").value);
  const titles = [...document.querySelectorAll(".js-plotly-plot .gtitle")];
  if (titles.filter((title) => Number(title.textContent) === value).length === 3) stop();
}).observe(document, { childList: true, subtree: true });
"""
_STOPS = (0.55, 0.2, 0.7, 0.35, 0.85, 0.1, 0.62, 0.25, 0.78, 0.42, 0.92, 0.15)  # Along the track.


def launch_options() -> dict[str, Any]:
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise RuntimeError("This benchmark needs Chromium on PATH.")
    return {"executable_path": path, "args": ["--disable-background-networking"]}


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options())


def thumb_of(key: str) -> str:
    return f".st-key-{key} [data-testid=stSliderThumbValue] >> xpath=.."


def laps(browser: Browser, url: str, count: int, plain: bool = False) -> list[float]:
    """Milliseconds for each of `count` drags, after one that is not timed."""
    with browser.new_context(viewport=SCREEN) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.add_init_script(_CLOCK.replace("PLAIN", str(plain).lower()))
        page.goto(url)
        page.wait_for_selector(".gtitle" if plain else ".lab-board[data-paints]")
        key = "n" if "/data?" in url else "prior_sd"  # On the Data page, N redraws far more.
        thumb = page.locator(thumb_of(key))
        for done, share in enumerate(_STOPS[: count + 1]):
            page.wait_for_selector("[data-test-script-state=notRunning]")
            page.wait_for_timeout(400)
            track, box = thumb.locator("..").bounding_box(), thumb.bounding_box()
            y = box["y"] + box["height"] / 2
            page.mouse.move(box["x"] + box["width"] / 2, y)
            page.mouse.down()
            page.mouse.move(track["x"] + share * track["width"], y, steps=4)
            page.wait_for_timeout(100)
            page.mouse.up()
            page.wait_for_function(f"laps.length > {done}", polling=100)
        return page.evaluate("laps")[1:]


def measure(bench: Bench) -> Iterator[Row]:
    app, plain = (f"http://127.0.0.1:{server.port}" for server in (bench.one_process(), bench.plain_page()))
    count = bench.size(9, 3)
    with chromium() as browser:
        before = laps(browser, plain, count, plain=True)
        ours = {
            page: median(laps(browser, f"{app}/{page}?seed={bench.seed()}", count)) for page in CORE_PAGES
        }
        theirs = median(before + laps(browser, plain, count, plain=True))
    for page, time in ours.items():
        yield Row(
            f"Release to repaint on /{page}",
            f"{time / theirs:.2f}× the plain page's median ({time:,.0f} against {theirs:,.0f} ms)",
            judge(time / theirs, "≤", 0.7, 0.3),
        )
