"""Several workers and their nginx, as children of one small process that restarts them and stops them."""

import logging
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from bayeslab.errors import InputError
from bayeslab.hosting import nginx, process

log = logging.getLogger(__name__)
WORKER = (sys.executable, "-P", "-m", "bayeslab.hosting.worker")
_TICK = 0.2
_LONGEST_PAUSE = 30.0
_STEADY = 60.0  # A child that has lived this long is restarted without a pause.
_GRACE = 10.0


class Child:
    """A process that is started again when it ends, after a pause that doubles while it keeps ending."""

    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name, self.command = name, command
        self.process: subprocess.Popen[bytes] | None = None
        self.warm = False
        self._started = self._due = self._pause = 0.0

    def keep_running(self) -> bool:
        """Returns False if it has just been found dead."""
        now = time.monotonic()
        if self.process is None and now >= self._due:
            # In its own group, Ctrl-C does not reach it, and `kill` finds its children.
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                process_group=0,
                preexec_fn=partial(process.die_with, os.getpid()),
            )
            self._started = now
            log.info("Started %s as process %d.", self.name, self.process.pid)
        elif self.process and (status := self.process.poll()) is not None:
            log.warning("%s ended with status %d.", self.name, status)
            self.kill()
            if now - self._started > _STEADY:
                self._pause = 0.0
            self._due, self._pause = now + self._pause, min(2 * self._pause + 1, _LONGEST_PAUSE)
            return False
        return True

    def kill(self) -> None:
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.process, self.warm = None, False


def _stop(children: Sequence[Child]) -> None:
    running = [child.process for child in children if child.process]
    for each in running:
        each.terminate()
    deadline = time.monotonic() + _GRACE
    for each in running:
        with suppress(subprocess.TimeoutExpired):
            each.wait(max(deadline - time.monotonic(), 0))
    for child in children:
        child.kill()


def _is_warm(path: Path, base: str) -> bool | None:
    """None if the worker does not answer at all."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(1)
        connection.connect(str(path))
        connection.sendall(f"GET {base}/ready HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        with connection.makefile("rb") as answer:
            return answer.read().split()[1:2] == [b"200"]
    return None


def _private_folder() -> "tempfile.TemporaryDirectory[str]":
    """Closed to other users, who must go through nginx. Its path is short enough for a socket."""
    usable = re.fullmatch(r"[\w/.-]{1,60}", tempfile.gettempdir(), re.ASCII)
    return tempfile.TemporaryDirectory(prefix="bayeslab-", dir=None if usable else "/tmp")


def _watch_signals() -> Callable[[], bool]:
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, lambda number, frame: received.append(number))
    return lambda: bool(received)


def run(
    address: tuple[str, int], count: int, base: str, password: str | None, worker: Sequence[str] = WORKER
) -> None:
    """Serve until SIGINT, SIGTERM or SIGHUP. `/ready` is 200 while every worker is warm."""
    told_to_stop = _watch_signals()
    with _private_folder() as name:
        folder = Path(name)
        flag, sockets = folder / nginx.READY_FLAG, [folder / f"{i}.sock" for i in range(1, count + 1)]
        front = Child(
            "nginx", nginx.command(folder, nginx.for_workers(folder, sockets, address, base, password))
        )
        workers = {path: Child(f"worker {path.stem}", [*worker, str(path), base]) for path in sockets}
        children, has_worked = [front, *workers.values()], False
        try:
            while not told_to_stop():
                for child in children:
                    # With no sign that it can work at all, starting it again would only hide the fault.
                    if not child.keep_running() and not has_worked:
                        raise InputError(
                            f"The server could not start: {child.name} ended. Its message is above."
                        )
                for path, child in workers.items():
                    if not child.warm and (warm := _is_warm(path, base)) is not None:
                        child.warm, has_worked = warm, True
                if not all(child.warm for child in workers.values()):
                    flag.unlink(missing_ok=True)
                elif not flag.exists():
                    flag.touch()
                    log.info("Every worker is warm.")
                time.sleep(_TICK)
        finally:
            _stop(children)
