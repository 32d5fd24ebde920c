"""Seconds for one repeat of the full-Bayes study, with all six methods. Run: python benchmarks/study.py"""

import time

import numpy as np

from bayeslab.study.averaging import why_averaging_wins
from bayeslab.study.experiment import run_repeat
from bayeslab.study.simulation import Scenario

CASES = ((Scenario(n=200, k=50), 20), (Scenario(n=512, k=128), 5))


def measure() -> list[tuple[str, str]]:
    """Times once the code is compiled. Chains that were run again count in full.

    CPU time includes idle BLAS threads, which spin. With OPENBLAS_NUM_THREADS=1, as in the server's child
    process, there are none.
    """
    results = []
    for scenario, repeats in CASES:
        run_repeat(scenario, repeats)
        start, cpu_start = time.perf_counter(), time.process_time()
        reports = [run_repeat(scenario, index).sampler for index in range(repeats)]
        seconds, cpu = (time.perf_counter() - start) / repeats, (time.process_time() - cpu_start) / repeats
        converged = sum(report.converged for report in reports)
        fewest = np.min([(report.ess_bulk, report.ess_tail) for report in reports])
        results.append(
            (
                f"Full-Bayes study, N = {scenario.n}, K = {scenario.k}",
                f"{seconds:.2f} s a repeat ({cpu:.2f} s of CPU); "
                f"{converged} of {repeats} converged, least ESS {fewest:,.0f}",
            )
        )
    small = Scenario(n=16, k=8)
    why_averaging_wins(small)
    start = time.perf_counter()
    for index in range(10):
        why_averaging_wins(small, index)
    results.append(("Full-Bayes page, opening view", f"{(time.perf_counter() - start) * 100:.0f} ms"))
    return results


if __name__ == "__main__":
    for name, figure in measure():
        print(f"{name}: {figure}")
