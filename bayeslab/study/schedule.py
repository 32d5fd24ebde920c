"""Whose turn it is, and how long each job has left. The first few jobs share one core; the rest queue."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bayeslab.study.work import Unit


@dataclass(eq=False)
class Job:
    units: Sequence[Unit]
    results: dict[Unit, Any]  # Held here too, so that the cache cannot lose them while the job lives.
    visitors: dict[Hashable, float] = field(default_factory=dict)  # When each last asked about it.
    served: float | None = None  # Its share of the core so far, in seconds. None until it has a place.
    error: str | None = None
    todo: dict[Unit, float] = field(init=False)  # The unfinished units in order, with their seconds.

    def __post_init__(self) -> None:
        self.todo = {unit: unit.seconds for unit in self.units if unit not in self.results}

    @property
    def active(self) -> bool:
        return bool(self.todo) and self.error is None

    def receive(self, unit: Unit, result: Any) -> None:
        if self.todo.pop(unit, None) is not None:
            self.results[unit] = result


def next_unit(running: Sequence[Job]) -> Unit:
    """The turn goes to the job that has had the least time. A newcomer starts level with that one."""
    level = min((job.served for job in running if job.served is not None), default=0.0)
    for job in running:
        job.served = level if job.served is None else job.served
    job = min(running, key=lambda job: job.served or 0.0)
    unit, seconds = next(iter(job.todo.items()))
    job.served = (job.served or 0.0) + seconds
    return unit


def finish_time(lengths: Sequence[float], index: int, at_once: int) -> float:
    """When job `index` ends, if jobs of these lengths enter in order and `at_once` of them share the core."""
    left, now = dict(enumerate(lengths)), 0.0
    while index in left:
        running = list(left)[:at_once]
        first = min(running, key=left.__getitem__)
        step = left[first]
        now += step * len(running)
        for job in running:
            left[job] -= step
        del left[first]
    return now
