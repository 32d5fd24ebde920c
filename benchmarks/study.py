"""Seconds for one repeat of the full-Bayes study, with all six methods. Run: python benchmarks/study.py"""

import time

import numpy as np

from bayeslab.study.averaging import why_averaging_wins
from bayeslab.study.experiment import run_repeat
from bayeslab.study.simulation import Settings

CASES = ((Settings(n=200, k=50), 20), (Settings(n=512, k=128), 5))


def measure() -> list[tuple[str, str]]:
    """Process time, over all threads, once the code is compiled. Chains that were run again count in full."""
    results = []
    for settings, repeats in CASES:
        run_repeat(settings, repeats)
        start = time.process_time()
        reports = [run_repeat(settings, index).sampler for index in range(repeats)]
        seconds = (time.process_time() - start) / repeats
        converged = sum(report.converged for report in reports)
        fewest = np.min([(report.ess_bulk, report.ess_tail) for report in reports])
        results.append(
            (
                f"Full-Bayes study, N = {settings.n}, K = {settings.k}",
                f"{seconds:.2f} s a repeat; {converged} of {repeats} converged, least ESS {fewest:,.0f}",
            )
        )
    why_averaging_wins()
    start = time.process_time()
    for index in range(10):
        why_averaging_wins(repeat=index)
    results.append(("Full-Bayes page, opening view", f"{(time.process_time() - start) * 100:.0f} ms"))
    return results


if __name__ == "__main__":
    for name, figure in measure():
        print(f"{name}: {figure}")
