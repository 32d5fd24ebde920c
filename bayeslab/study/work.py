"""Long work as a list of small units, which can be run in a loop here or by `jobs` for a server."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar

from bayeslab.arrays import as_count
from bayeslab.errors import InputError

Result_co = TypeVar("Result_co", covariant=True)
Result = TypeVar("Result")
Progress = Callable[[int, int], object]

MOST_REPEATS = 10_000


class Unit(Hashable, Protocol):
    """A frozen value that can be pickled. Equal units give equal results, so a unit is its own cache key."""

    @property
    def seconds(self) -> float:
        """About how long it runs."""

    @property
    def kernels(self) -> Hashable:
        """Units that agree on this share their compiled code."""

    def run(self) -> Any: ...


class Work(Hashable, Protocol[Result_co]):
    """A frozen value that stands for one whole study."""

    def units(self) -> Sequence[Unit]: ...

    def collect(self, finished: Sequence[Any]) -> Result_co:
        """The result so far, from the results of any of the units, in their order."""

    def advice(self, share: float) -> str:
        """Which control to lower, if only this share of the work is allowed."""


def run(work: Work[Result], progress: Progress | None = None) -> Result:
    """Do all the work in this process, calling `progress(done, total)` after each unit."""
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of (done, total), but it is {progress!r}.")
    units, finished = work.units(), []
    for unit in units:
        finished.append(unit.run())
        if progress is not None:
            progress(len(finished), len(units))
    return work.collect(finished)


def as_repeats(value: Any) -> int:
    repeats = as_count(value, "repeats")
    if repeats > MOST_REPEATS:
        raise InputError(f"repeats must be at most {MOST_REPEATS:,}, but it is {repeats:,}.")
    return repeats


def fewer_repeats(repeats: int, share: float, others: str) -> str:
    allowed = int(repeats * share)
    return f"Lower the repeats to {allowed} or fewer, or lower {others}." if allowed else f"Lower {others}."
