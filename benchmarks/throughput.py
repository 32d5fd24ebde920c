"""Prior-slider moves a second on /laplace in one process, against the plain page."""

import asyncio
import time
from collections.abc import Iterator

from benchmarks.client import Tally, visit
from benchmarks.common import Bench, Row, judge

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


def measure(bench: Bench) -> Iterator[Row]:
    app = bench.one_process()
    sides = [(app.port, "laplace"), (bench.plain_page().port, "")]
    for side in sides:
        asyncio.run(saturate(bench, *side, 2, Tally()))
    boards, tallies, seconds = app.count("board"), [Tally(), Tally()], [0.0, 0.0]
    for _ in range(bench.size(3, 1)):  # In turns, so that both meet the same noise.
        for i, side in enumerate(sides):
            seconds[i] += asyncio.run(saturate(bench, *side, bench.size(7, 3), tallies[i]))
    ours, theirs = (len(tally.waits) / time for tally, time in zip(tallies, seconds, strict=True))
    if app.count("board") - boards < len(tallies[0].waits):
        raise RuntimeError("Some moves were answered from the cache.")
    yield Row(
        "Moves a second on /laplace, one process",
        f"{ours / theirs:.1f}× the plain page ({ours:.1f} against {theirs:.1f}); {tallies[0].outcome()}",
        judge(ours / theirs, "≥", 3, 10, sum(len(tally.failures) for tally in tallies)),
    )
