"""Long work for a server with many visitors. No call here waits for a fit.

    runner = Runner()                      # One for the whole server.
    runner.submit(work, visitor)           # On the button. `visitor` is any key, such as a session's.
    status = runner.status(work, visitor)  # About once a second. Asking is what keeps the job alive.
    runner.cancel(visitor)

Units run one at a time in a child process of low priority, so studies take only the time that sliders leave.
Visitors who submit equal work share one job, and jobs share the units that they have in common.
"""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal

from bayeslab.errors import InputError
from bayeslab.study.child import Child, UnitError
from bayeslab.study.schedule import Job, finish_time, next_unit
from bayeslab.study.work import Result, Unit, Work

log = logging.getLogger(__name__)

COMPILE_SECONDS = 4.0  # Allowed for each set of kernels that the child has yet to load.

State = Literal["idle", "queued", "running", "done", "failed"]


@dataclass(frozen=True)
class Limits:
    at_once: int = 3  # Jobs that take turns on the child.
    waiting: int = 100  # Jobs in the queue behind them.
    most_seconds: float = 120.0  # Of one job, by its units' own estimates.
    cached_units: int = 4000  # A few kilobytes each.
    forget_after: float = 90.0  # Seconds of a visitor's silence. A hidden browser tab may ask once a minute.
    stop_after: float = 60.0  # Seconds without work before the child is stopped.
    unit_timeout: float = 300.0


@dataclass(frozen=True)
class Status(Generic[Result]):
    """The state is "idle" if this visitor has not submitted the work, has cancelled it, or was forgotten."""

    state: State
    result: Result | None  # From the units that have finished, whoever asked for them. None if none has.
    done: int
    total: int
    place: int | None = None  # In the queue, from 1.
    seconds_left: float | None = None  # While queued or running. It includes the wait.
    error: str | None = None


class Runner:
    """Safe to call from any thread. It has a thread and a child process only while there is work."""

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._changed = threading.Condition()
        self._jobs: dict[Work[Any], Job] = {}  # In order of arrival.
        self._cache: OrderedDict[Unit, Any] = OrderedDict()  # Least recently used first.
        self._child = Child(self.limits.unit_timeout)
        self._thread: threading.Thread | None = None
        self._pace = 1.0  # Seconds on the clock for each second that the units estimate.
        self._closed = False

    @property
    def child_pid(self) -> int | None:
        return self._child.pid

    def check(self, work: Work[Any]) -> None:
        """Refuse work that is past the limit. Cached units count too, so that a link always works alike."""
        seconds, most = sum(unit.seconds for unit in work.units()), self.limits.most_seconds
        if seconds > most:
            raise InputError(
                f"This would take about {seconds:,.0f} seconds, and the limit is {most:,.0f}. "
                + work.advice(most / seconds)
            )

    def submit(self, work: Work[Any], visitor: Hashable) -> None:
        """Start the work, or join it, or try it again if it failed. It replaces the visitor's earlier job."""
        self.check(work)
        units = work.units()
        with self._changed:
            if self._closed:
                raise InputError("The server is shutting down. Try again when it is back.")
            self._forget_the_silent()
            job = old = self._jobs.get(work)
            if job is None or job.error is not None:
                job = Job(units, self._cached(units) | (old.results if old else {}))
                others = [other for other in self._active() if set(other.visitors) != {visitor}]
                if job.active and len(others) >= self.limits.at_once + self.limits.waiting:
                    raise InputError("The queue of studies is full. Try again in a minute.")
                job.visitors = self._jobs.pop(work).visitors if old else {}
                self._jobs[work] = job
            job.visitors[visitor] = time.monotonic()
            self._withdraw(visitor, keep=job)
            if job.active and self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="bayeslab-studies", daemon=True)
                self._thread.start()
            self._changed.notify_all()

    def status(self, work: Work[Result], visitor: Hashable) -> Status[Result]:
        """How far the work has come. For work that was never submitted, this shows what is cached."""
        state: State = "idle"
        place, seconds, error = None, None, None
        units = work.units()
        with self._changed:
            job = self._jobs.get(work)
            results = job.results if job else self._cached(units)
            finished = [results[unit] for unit in units if unit in results]
            if job and visitor in job.visitors:
                job.visitors[visitor] = time.monotonic()
                if job.active:
                    ahead = self._active().index(job) - self.limits.at_once
                    state, place = ("running", None) if ahead < 0 else ("queued", ahead + 1)
                    seconds = self._seconds_left(job)
                elif job.error is not None:
                    state, error = "failed", job.error
        if len(finished) == len(units):
            state, error = "done", None
        result = work.collect(finished) if finished else None
        return Status(state, result, len(finished), len(units), place, seconds, error)

    def cancel(self, visitor: Hashable) -> None:
        """Leave the visitor's job. It stops after its current unit, unless someone else still wants it."""
        with self._changed:
            self._withdraw(visitor)

    def close(self) -> None:
        """Drop every job and end the child, for good."""
        with self._changed:
            self._closed, thread = True, self._thread
            self._jobs.clear()
            self._changed.notify_all()
        while thread and thread.is_alive():  # The thread may be just about to start a child.
            self._child.kill()
            thread.join(0.05)

    # The methods from here to `_serve` are called with the lock held.

    def _active(self) -> list[Job]:
        return [job for job in self._jobs.values() if job.active]

    def _cached(self, units: Sequence[Unit]) -> dict[Unit, Any]:
        found = {unit: self._cache[unit] for unit in units if unit in self._cache}
        for unit in found:
            self._cache.move_to_end(unit)
        return found

    def _withdraw(self, visitor: Hashable, keep: Job | None = None) -> None:
        for job in self._jobs.values():
            if job is not keep:
                job.visitors.pop(visitor, None)
        self._forget_the_silent()

    def _forget_the_silent(self) -> None:
        oldest = time.monotonic() - self.limits.forget_after
        for job in self._jobs.values():
            job.visitors = {visitor: seen for visitor, seen in job.visitors.items() if seen >= oldest}
        self._jobs = {work: job for work, job in self._jobs.items() if job.visitors}

    def _seconds_left(self, job: Job) -> float:
        active = self._active()
        lengths = [sum(other.todo.values()) for other in active]
        to_load = {unit.kernels for unit in job.todo} - self._child.compiled
        running = finish_time(lengths, active.index(job), self.limits.at_once)
        return self._pace * running + COMPILE_SECONDS * len(to_load)

    def _wait_for_unit(self) -> Unit | None:
        self._forget_the_silent()
        self._changed.wait_for(lambda: self._closed or self._active(), self.limits.stop_after)
        running = self._active()[: self.limits.at_once]
        return next_unit(running) if running else None

    def _record(self, unit: Unit, result: Any) -> None:
        self._cache[unit] = result
        while len(self._cache) > self.limits.cached_units:
            self._cache.popitem(last=False)
        for job in self._jobs.values():
            job.receive(unit, result)

    def _serve(self) -> None:
        while True:
            with self._changed:
                unit = self._wait_for_unit()
                if unit is None:
                    self._child.stop()
                    self._thread = None
                    return
            self._run(unit)

    def _run(self, unit: Unit) -> None:
        warm, start = unit.kernels in self._child.compiled, time.monotonic()
        try:
            result = self._child.run(unit)
        except Exception as error:  # Whatever went wrong, the other jobs must go on.
            if not self._closed:
                log.warning("A unit of work failed: %r", unit, exc_info=True)
            message = str(error) if isinstance(error, UnitError) else "The server could not run this study."
            with self._changed:
                for job in self._active():
                    job.error = message if unit in job.todo else None
            return
        with self._changed:
            self._record(unit, result)
            if warm:  # Follow the last ten seconds or so of work.
                self._pace += (time.monotonic() - start - self._pace * unit.seconds) / (unit.seconds + 10)
