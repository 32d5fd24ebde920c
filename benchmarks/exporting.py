"""An exported slider against the live one, and the core tour as a static site."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from bayeslab import runtime
from bayeslab.app import tour
from bayeslab.app.export import documents, site, subjects
from bayeslab.app.export.ahead import Export
from benchmarks.common import Bench, Row, judge
from benchmarks.repaint import SCREEN, chromium

# The slider is held, and goes to each value when the last one's picture has been drawn.
_STEPS = """async (values) => {
  const input = document.querySelector("[name=prior_sd]");
  const { live } = document.querySelector(".lab-frame").chart.board;
  const began = performance.now();
  for (const value of values) {
    const painted = new Promise((done) =>
      addEventListener("lab-painted", () => setTimeout(done), { once: true }));
    input.value = live.described.prior_sd.values.indexOf(value);
    input.dispatchEvent(new Event("input"));
    await painted;
  }
  return (performance.now() - began) / values.length;
}"""


def per_step(browser: Browser, url: str, values: list[str]) -> float:
    with browser.new_context(viewport=SCREEN) as context:
        page = context.new_page()
        page.goto(url)
        page.wait_for_selector(".lab-board[data-paints]", timeout=120_000)
        page.wait_for_timeout(400)
        return page.evaluate(_STEPS, values)


def _slider(bench: Bench, browser: Browser, folder: Path) -> Row:
    """The live one is an embed's, which has no session to wait for. Each seed is new to the server."""
    pairs, file = [], folder / "laplace.html"
    for _ in range(bench.size(3, 1)):
        link = f"laplace?seed={bench.seed()}&controls=prior_sd"
        export = Export(subjects.named(link))
        export.fill(documents.ONE_FILE._replace(boards=bench.size(40, 5)))
        file.write_bytes(documents.page(export))
        values = sorted(export.axes[0].values[1:], key=float)
        urls = file.as_uri(), f"http://127.0.0.1:{bench.one_process().port}/embed/{link}"
        pairs.append([per_step(browser, url, values) for url in urls])
    ours, live = map(median, zip(*pairs, strict=True))
    figure = f"{ours / live:.2f}× the live one's ({ours:.0f} against {live:.0f} ms a step)"
    return Row("An exported slider's repaint", figure, judge(ours / live, "≤", 1))


def _site(bench: Bench, browser: Browser, folder: Path) -> Iterator[Row]:
    stops, began = tour.stops("core")[: bench.size(None, 2)], time.perf_counter()
    size = site.write(stops, folder, bench.size(site.ONE_STOP, site.ONE_STOP._replace(boards=3))) / 1e6
    figure = f"{size:.1f} MB for {len(stops)} stops, written in {time.perf_counter() - began:.0f} s"
    yield Row("The core tour's site", figure, judge(size, "≤", 60))

    pages, asked = sorted(folder.glob("stops/*.html")), []
    scripts, others = {(folder / "assets" / name).as_uri() for name in documents.shared()}, 0
    with browser.new_context(viewport=SCREEN) as context:
        page = context.new_page()
        page.on("request", lambda request: asked.append(request.url.partition("#")[0]))
        for file in pages:
            asked.clear()
            page.goto(f"{file.as_uri()}#revealed")
            page.wait_for_selector("main .lab-board[data-paints]")
            others += sum(not url.startswith("data:") for url in set(asked) - scripts - {file.as_uri()})
    largest = max(file.stat().st_size for file in pages) / 1e6
    yield Row(
        "Files that a stop loads beside its page and the shared scripts",
        f"{others} over {len(pages)} pages, of which the largest is {largest:.1f} MB",
        judge(others, "≤", 0),
    )


def measure(bench: Bench) -> Iterator[Row]:
    runtime.keep_compiled_code()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        yield _slider(bench, browser, Path(folder))
        yield from _site(bench, browser, Path(folder, "site"))
