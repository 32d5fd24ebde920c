"""Seconds from the command to the start page's picture and to /ready, with an empty cache and a full one."""

import asyncio
import tempfile
import time
from collections.abc import Iterator

from benchmarks.client import visit
from benchmarks.common import Bench, Row, launch


async def first_picture(port: int) -> float:
    async with visit(port, ""):
        return time.perf_counter()


def measure(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        own = {"BAYESLAB_CACHE": cache}
        for name, environment in bench.size([("Cold", own), ("Warm", own)], [("Usual", {})]):
            with launch(["-m", "bayeslab.hosting", "--port"], environment) as server:
                page = server.wait_for("")
                picture = asyncio.run(first_picture(server.port)) - server.began
                ready = server.wait_for("ready")
            yield Row(
                f"{name} start",
                f"page in {page:.1f} s, its picture in {picture:.1f} s, ready in {ready:.1f} s",
            )
