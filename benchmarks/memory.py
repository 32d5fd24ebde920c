"""One worker's resident memory over many boards, with visitors coming and going."""

import asyncio
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.client import PRIOR_SDS, Tally, visit
from benchmarks.common import CORE_PAGES, Bench, Row, judge, launch
from benchmarks.hand import reach

AT_ONCE = 4
BOARDS_EACH = 100  # One is a release, and the rest are a drag's.
MOST_SECONDS = 1800
LEVEL = 0.03  # Memory has levelled off if the last quarter's mean is within this share of the third's.


async def churn(bench: Bench, port: int, boards: int, process: psutil.Process) -> tuple[Tally, list[float]]:
    tally, megabytes = Tally(), []
    visitors, deadline = iter(range(boards // BOARDS_EACH)), time.perf_counter() + MOST_SECONDS

    async def seat() -> None:
        while (number := next(visitors, None)) is not None and time.perf_counter() < deadline:
            seed = bench.seed()
            link = f"{CORE_PAGES[number % len(CORE_PAGES)]}?seed={seed}"
            async with visit(port, link, seed) as visitor, reach(port) as hand:
                for i, sd in enumerate(PRIOR_SDS[-BOARDS_EACH:]):
                    await tally.time(hand.board(f"{link}&prior_sd={sd}") if i else visitor.move())
                    megabytes.append(process.memory_info().rss / 1e6)

    await asyncio.gather(*(seat() for _ in range(AT_ONCE)))
    return tally, megabytes


def measure(bench: Bench) -> Iterator[Row]:
    boards = bench.size(50_000, 700)
    with launch(["-m", "bayeslab.hosting", "--port"]) as server:
        server.wait_for("ready")
        process = psutil.Process(server.process.pid)
        at_first, cpu = process.memory_info().rss / 1e6, sum(process.cpu_times()[:2])
        tally, megabytes = asyncio.run(churn(bench, server.port, boards, process))
        cpu = sum(process.cpu_times()[:2]) - cpu
    quarters = [part.mean() for part in np.array_split(megabytes, 4)]
    growth, peak = quarters[3] / quarters[2] - 1, max(megabytes)
    faults = len(tally.failures) + (growth > LEVEL) + (len(megabytes) < boards)
    yield Row(
        f"Memory of a worker over {len(megabytes):,} of {boards:,} boards",
        f"peak {peak:,.0f} MB, {peak / at_first:.2f}× that when ready ({at_first:,.0f} MB); by quarter "
        f"{', '.join(f'{each:,.0f}' for each in quarters)}: "
        f"{'still growing' if growth > LEVEL else 'level'}; {tally.outcome()}",
        judge(peak, "≤", 900, 500, faults),
    )
    yield Row("Server CPU for a board, over the core pages", f"{cpu / len(megabytes) * 1000:.0f} ms")
