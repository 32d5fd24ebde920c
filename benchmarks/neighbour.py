"""One student's slider while five others ask for the costliest links, again and again."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from benchmarks.classroom import alone, compared
from benchmarks.client import NoPictureError, Tally, visit
from benchmarks.common import Bench, Row, judge

_WALLS = "dataset=separable&separation=3&n=2000&features=cubic&intercept=true&prior_sd=10"
COSTLIEST = (
    f"mcmc?{_WALLS}&sampler=nuts",
    f"calibration?{_WALLS}&method=mcmc",
    f"compare?{_WALLS}&reference=true&prior=student-t&likelihood=robust",
    "mcmc?n=2000&step_size=0.001&leapfrog=100&draws=5000&chains=8",
    "vi?dataset=moons&n=2000&features=rbf&vi_steps=3000&samples=100",
)


async def hog(bench: Bench, port: int, link: str, rounds: list[str]) -> None:
    """A new seed each time, so that no refusal is remembered. The benchmark's end cancels this."""
    while True:
        with suppress(NoPictureError, TimeoutError):  # Refused, or tired of waiting: they ask again.
            async with visit(port, f"{link}&seed={bench.seed()}"):
                pass
        rounds.append(link)


async def beside_hogs(bench: Bench, port: int, moves: int) -> tuple[Tally, int]:
    rounds: list[str] = []
    hogs = [asyncio.create_task(hog(bench, port, link, rounds)) for link in COSTLIEST]
    tally = await alone(bench, port, moves)
    tally.failures += [repr(each.exception()) for each in hogs if each.done()]
    for each in hogs:
        each.cancel()
    await asyncio.gather(*hogs, return_exceptions=True)
    return tally, len(rounds)


def measure(bench: Bench) -> Iterator[Row]:
    port, moves = bench.one_process().port, bench.size(6, 1)
    usual = asyncio.run(alone(bench, port, moves))
    busy, rounds = asyncio.run(beside_hogs(bench, port, moves))
    ratio, words = compared(busy, usual, "the usual")
    yield Row(
        "Beside five visitors on the costliest links, one process, 95th-percentile wait",
        f"{words}; {rounds} of their links were answered or given up meanwhile",
        judge(ratio, "≤", 3, failures=len(busy.failures + usual.failures)),
    )
