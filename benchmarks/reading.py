"""Time and peak memory of `read_table`, beside pandas, and of scenes. Run: python benchmarks/reading.py"""

import io
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from bayeslab.app.scene import read_scene, write_scene
from bayeslab.app.settings import defaults
from bayeslab.data.tables import read_table

SIZES = (10_000, 100_000)


def make_file(rows: int, kind: str) -> bytes:
    """Three measurements and a class name in each row."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(6), columns=["a", "b", "c"])
    frame["label"] = rng.choice(["no", "yes"], rows)
    file = io.BytesIO()
    (frame.to_csv if kind == "CSV" else frame.to_excel)(file, index=False)
    return file.getvalue()


def read_with_pandas(data: bytes, kind: str) -> pd.DataFrame:
    file = io.BytesIO(data)
    return pd.read_csv(file) if kind == "CSV" else pd.read_excel(file, engine="openpyxl")


def cost(read: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The best CPU seconds, and peak MB by tracemalloc, which misses the buffers of pandas' C parser."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        read()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / 2**20


def measure() -> list[tuple[str, str]]:
    results = []
    for kind, repeats in (("CSV", 3), ("xlsx", 1)):
        warm_up = make_file(100, kind)
        read_table(warm_up)
        read_with_pandas(warm_up, kind)
        costs = []
        for rows in SIZES:
            data = make_file(rows, kind)
            seconds, peak = cost(partial(read_table, data), repeats)
            their_seconds, their_peak = cost(partial(read_with_pandas, data, kind), repeats)
            costs.append((seconds, peak))
            label = f"Read {kind}, {rows:,} rows"
            results.append((f"{label}: time", f"{seconds:.2f} s, {seconds / their_seconds:.1f}× pandas"))
            results.append((f"{label}: peak memory", f"{peak:.0f} MB, {peak / their_peak:.1f}× pandas"))
        growth = np.divide(costs[1], costs[0])
        results.append(
            (f"Read {kind}, 10× the rows", f"{growth[0]:.1f}× the time, {growth[1]:.1f}× the memory")
        )
    for rows in SIZES:
        scene = write_scene("data", defaults("upload").but(table=read_table(make_file(rows, "CSV"))))
        seconds, peak = cost(partial(read_scene, scene, ["data"]), repeats=3)
        results.append((f"Open a scene, {rows:,} rows", f"{seconds:.3f} s, {peak:.0f} MB"))
    return results


if __name__ == "__main__":
    for name, figure in measure():
        print(f"{name}: {figure}")
