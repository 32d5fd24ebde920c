"""A class opens one new link within five seconds. One process counts what it computes."""

import asyncio
from collections.abc import Iterator

from benchmarks.client import Tally, visit
from benchmarks.common import CORE_PAGES, Bench, Row, Server

SECONDS = 5.0


async def rush(server: Server, link: str, students: int, seconds: float) -> tuple[Tally, int, int]:
    """The waits, the boards drawn and the fits run. A tenth of the class clicks at the same instant."""
    tally, boards, fits = Tally(), server.count("board"), server.count("fit")

    async def look() -> None:
        async with visit(server.port, link):
            pass

    async def student(number: int) -> None:
        await asyncio.sleep(0 if number < students / 10 else seconds * number / students)
        await tally.time(look())

    await asyncio.gather(*map(student, range(students)))
    return tally, server.count("board") - boards, server.count("fit") - fits


async def sweep(bench: Bench, server: Server) -> Tally:
    """Every core page over the range of N, with and without an intercept, and a move of the prior."""
    tally = Tally()

    async def look(link: str) -> None:
        async with visit(server.port, link, bench.seed()) as visitor:
            await visitor.move()

    for page in CORE_PAGES:
        for n in bench.size((5, 100, 200, 700, 2000), (200,)):
            for intercept in ("false", "true"):
                await tally.time(look(f"{page}?n={n}&intercept={intercept}&seed={bench.seed()}"))
    return tally


def measure(bench: Bench) -> Iterator[Row]:
    server, students = bench.one_process(), bench.size(100, 30)
    _, _, needed = asyncio.run(rush(server, f"compare?seed={bench.seed()}", 1, 0))
    tally, boards, fits = asyncio.run(rush(server, f"compare?seed={bench.seed()}", students, SECONDS))
    once = boards == 1 and fits == needed > 0 and not tally.failures
    yield Row(
        f"{students} students open one /compare link in {SECONDS:g} s",
        f"boards drawn: {boards}; fits: {fits}, against {needed} for a lone student; "
        f"95th-percentile wait {tally.percentile(95) * 1000:,.0f} ms; {tally.outcome()}",
        f"must be one computation: {'met' if once else 'MISSED'}",
    )
    before = server.count("compile")
    tally = asyncio.run(sweep(bench, server))
    compiled = server.count("compile") - before
    yield Row(
        "Compilations after /ready, as N and the prior move",
        f"{compiled}, against {before} until then; {tally.outcome()}",
        f"must be none: {'met' if before and not compiled and not tally.failures else 'MISSED'}",
    )
