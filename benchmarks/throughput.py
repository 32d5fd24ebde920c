"""Boards and released moves a second on /laplace in one process, against the plain page."""

import asyncio
import time
from collections.abc import Iterator

from benchmarks.client import PRIOR_SDS, Tally, visit
from benchmarks.common import Bench, Row, judge
from benchmarks.hand import reach

VISITORS = 4  # Enough to keep a server busy while an answer is on its way.


async def saturate(bench: Bench, port: int, page: str, seconds: float, tally: Tally) -> float:
    """Visitors who move again as soon as they are answered. Returns the time taken."""
    began = time.perf_counter()

    async def mover() -> None:
        seed = bench.seed()
        async with visit(port, f"{page}?seed={seed}", seed) as visitor:
            while visitor.moves_left and time.perf_counter() < began + seconds:
                await tally.time(visitor.move())
        if time.perf_counter() < began + seconds:
            await mover()

    await asyncio.gather(*(mover() for _ in range(VISITORS)))
    return time.perf_counter() - began


async def new_boards(bench: Bench, port: int, page: str, seconds: float, tally: Tally) -> float:
    """The same through the board route."""
    began = time.perf_counter()

    async def asker() -> None:
        links = (f"{page}?seed={seed}&prior_sd={sd}" for seed in iter(bench.seed, 0) for sd in PRIOR_SDS)
        async with reach(port) as hand:
            while time.perf_counter() < began + seconds:
                await tally.time(hand.board(next(links)))

    await asyncio.gather(*(asker() for _ in range(VISITORS)))
    return time.perf_counter() - began


def measure(bench: Bench) -> Iterator[Row]:
    app, plain = bench.one_process(), bench.plain_page()
    sides = [(new_boards, app.port, "laplace"), (saturate, app.port, "laplace"), (saturate, plain.port, "")]
    for load, *where in sides:
        asyncio.run(load(bench, *where, 1, Tally()))
    drawn, tallies, seconds = app.count("board"), [Tally() for _ in sides], [0.0] * len(sides)
    for _ in range(bench.size(3, 1)):  # In turns, so that all meet the same noise.
        for i, (load, *where) in enumerate(sides):
            seconds[i] += asyncio.run(load(bench, *where, bench.size(5, 2), tallies[i]))
    *ours, theirs = (len(tally.waits) / time for tally, time in zip(tallies, seconds, strict=True))
    if app.count("board") - drawn < len(tallies[0].waits + tallies[1].waits):
        raise RuntimeError("Some boards came from the cache.")
    targets = {"New boards": (12, 25), "Released moves": (3, 10)}
    for (name, target), rate, tally in zip(targets.items(), ours, tallies, strict=False):
        yield Row(
            f"{name} a second on /laplace, one process",
            f"{rate / theirs:.1f}× the plain page ({rate:.1f} against {theirs:.1f}); {tally.outcome()}",
            judge(rate / theirs, "≥", *target, len(tally.failures + tallies[-1].failures)),
        )
