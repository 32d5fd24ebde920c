"""A class that drags sliders: its wait after release against a lone student's, and beside two studies."""

import asyncio
import random
import time
from collections.abc import Iterator
from statistics import mean

from benchmarks.client import FAILURES, Tally, Visitor, visit
from benchmarks.common import CORE_PAGES, Bench, Row, judge
from benchmarks.hand import reach

PAUSE = 10.0  # Mean seconds between a student's moves.
DRAG = 1.0  # Seconds for which each move's slider is held.


async def drag_and_release(visitor: Visitor, port: int, link: str, tally: Tally, seconds: float) -> None:
    """The release does not wait for the last preview, and is of a value that no preview has shown."""
    async with reach(port) as hand:
        dragging = asyncio.create_task(hand.drag(link, visitor.next_value, seconds))
        await asyncio.sleep(seconds)
        await tally.time(visitor.move())
        tally.previews.append(await dragging)


async def alone(bench: Bench, port: int, moves: int, drag: float = 0.0) -> Tally:
    """The same mix of pages and slider values as the class's, with nobody else on the server."""
    tally = Tally()
    for page in CORE_PAGES * 4:
        seed = bench.seed()
        async with visit(port, link := f"{page}?seed={seed}", seed) as visitor:
            for _ in range(moves):
                await asyncio.sleep(0.05)
                await drag_and_release(visitor, port, link, tally, drag)
    return tally


async def together(bench: Bench, port: int, students: int, seconds: float) -> Tally:
    """Students arrive over one pause. Each then moves on a clock that a slow answer does not set back."""
    tally, start = Tally(), time.perf_counter()

    async def until(moment: float) -> None:
        await asyncio.sleep(start + moment - time.perf_counter())

    async def student(number: int, seed: int) -> None:
        rng = random.Random(number)
        await until(PAUSE * rng.random())
        try:
            link = f"{CORE_PAGES[number % len(CORE_PAGES)]}?seed={seed}"
            async with visit(port, link, seed) as visitor:
                for turn in range(1, 1 + round(seconds / PAUSE)):
                    await until(PAUSE * (turn + rng.random()))
                    await drag_and_release(visitor, port, link, tally, DRAG)
                    if time.perf_counter() > start + seconds + 6 * PAUSE:
                        raise TimeoutError("The class fell a minute behind.")
        except FAILURES as error:
            tally.failures.append(repr(error))

    await asyncio.gather(*(student(number, bench.seed()) for number in range(students)))
    return tally


async def keep_studying(bench: Bench, port: int, polls: list[bool]) -> None:
    """Run one study after another, asking for progress as the page does. `polls` notes if one was running."""
    while True:
        async with visit(port, f"full-bayes?view=experiment&repeats=50&study_seed={bench.seed()}") as visitor:
            await visitor.press("Run")
            try:
                while "Cancel" in visitor.buttons:
                    await asyncio.sleep(1)
                    await visitor.rerun(fragment=visitor.fragment)
                    polls.append("Cancel" in visitor.buttons)
            except asyncio.CancelledError:
                await visitor.rerun()
                if "Cancel" in visitor.buttons:
                    await visitor.press("Cancel")
                raise


async def with_studies(bench: Bench, port: int, students: int, seconds: float) -> Tally:
    polls: list[list[bool]] = [[], []]
    studies = [asyncio.create_task(keep_studying(bench, port, each)) for each in polls]
    tally = await together(bench, port, students, seconds)
    for study in studies:
        study.cancel()
    for end, seen in zip(await asyncio.gather(*studies, return_exceptions=True), polls, strict=True):
        if isinstance(end, Exception) or not any(seen):
            tally.failures.append(f"a study did not keep running: {end!r}")
    return tally


def compared(tally: Tally, peer: Tally, whose: str) -> tuple[float, str]:
    ours, theirs = tally.percentile(95), peer.percentile(95)
    figures = (
        f"{ours * 1000:,.0f} against {theirs * 1000:,.0f} ms; median {tally.percentile(50) * 1000:,.0f} ms"
    )
    return ours / theirs, f"{ours / theirs:.1f}× {whose} ({figures}); {tally.outcome()}"


def measure(bench: Bench) -> Iterator[Row]:
    port, seconds = bench.classroom().port, bench.size(40, 10)
    students, crowd = bench.size((100, 300), (21, 42))
    where = f"workers: {bench.workers}, 95th-percentile wait"
    lone = asyncio.run(alone(bench, port, *bench.size((2, DRAG), (1, 0.1))))
    usual = asyncio.run(together(bench, port, students, seconds))
    ratio, words = compared(usual, lone, "a lone student's")
    failures = len(usual.failures + lone.failures)
    yield Row(f"{students} students, {where}", words, judge(ratio, "≤", 3, failures=failures))
    each = f"{mean(usual.previews):.1f}, against {mean(lone.previews):.1f} for a lone student"
    yield Row("Previews in one of their drags", each)

    busy = asyncio.run(with_studies(bench, port, students, seconds))
    ratio, words = compared(busy, usual, "the wait without them")
    yield Row("The same while two studies run", words, judge(ratio, "≤", 2, failures=len(busy.failures)))

    large = asyncio.run(together(bench, port, crowd, bench.size(30, 10)))
    ratio, words = compared(large, lone, "a lone student's")
    yield Row(
        f"{crowd} students, {where}",
        words,
        f"aim ≤ 3: {'met' if ratio <= 3 and not large.failures else 'not met'}",
    )
