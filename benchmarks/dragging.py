"""The time between pictures while a slider is dragged in Chromium, and until an embed's first picture."""

import asyncio
import time
from collections.abc import Iterator
from statistics import median

from playwright.async_api import Page, async_playwright
from playwright.sync_api import Browser

from benchmarks.common import Bench, Row, judge
from benchmarks.hand import FRAME
from benchmarks.repaint import SCREEN, chromium, laps, launch_options, thumb_of

_SECONDS = 2.0
_TARGETS = dict.fromkeys(("model", "map", "laplace", "calibration"), (0.05, None))
_TARGETS |= dict.fromkeys(("", "vi", "mcmc", "compare", "evaluation"), (0.15, 0.05))
# A picture counts in the first task after the frame that holds it.
_CLOCK = """
window.pictures = [];
addEventListener("lab-painted", () => setTimeout(() => pictures.push(performance.now())));
"""


async def between_pictures(page: Page, url: str, key: str) -> float:
    """The length of one steady sweep along a slider, in milliseconds, over the pictures that it brought."""
    page.set_default_timeout(120_000)
    await page.add_init_script(_CLOCK)
    await page.goto(url)
    await page.wait_for_selector(".lab-board[data-paints]")
    await page.wait_for_selector("[data-test-script-state=notRunning]")
    await page.wait_for_timeout(400)
    track = await page.locator(thumb_of(key)).locator("..").bounding_box()
    y, mouse = track["y"] + track["height"] / 2, await page.context.new_cdp_session(page)
    await page.mouse.move(track["x"] + 0.02 * track["width"], y)
    first, began = await page.evaluate("performance.now()"), time.perf_counter()
    await page.mouse.down()
    async with asyncio.TaskGroup() as moves:  # A real mouse does not wait for the page. Playwright's does.
        while (share := (time.perf_counter() - began) / _SECONDS) < 1:
            move = {"type": "mouseMoved", "x": track["x"] + (0.02 + 0.96 * share) * track["width"], "y": y}
            moves.create_task(mouse.send("Input.dispatchMouseEvent", move | {"button": "left", "buttons": 1}))
            await asyncio.sleep(FRAME)
        last, pictures = await page.evaluate("[performance.now(), pictures]")
    await page.mouse.up()
    await page.wait_for_selector(".lab-board[aria-busy=false]")
    await page.close()
    count = sum(at > first for at in pictures)
    return (last - first) / count if count else float("inf")


async def drag_each(bench: Bench, app: str, drags: int) -> dict[str, float]:
    gaps: dict[str, list[float]] = {slug: [] for slug in _TARGETS}
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(**launch_options())
        for slug in [*_TARGETS] * drags:
            key = "w1" if slug == "model" else "prior_sd"  # The sigmoid does not depend on the prior.
            page = await browser.new_page(viewport=SCREEN)
            gaps[slug].append(await between_pictures(page, f"{app}/{slug}?seed={bench.seed()}", key))
    return {slug: median(each) for slug, each in gaps.items()}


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
    gaps = asyncio.run(drag_each(bench, app, drags))
    with chromium() as browser:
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
