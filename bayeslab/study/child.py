"""The parent's side of the child process that runs units of work.

The child is a fresh interpreter. A fork would copy JAX's threads in mid-step, and `multiprocessing` would
import the parent's main script again, which may be Streamlit's.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from bayeslab.study.work import Unit

# The sizes of the thread pools of XLA and of the BLAS libraries.
_THREAD_COUNTS = (
    "PJRT_NPROC",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class UnitError(Exception):
    """A unit gave no result. The message is a sentence for the visitor."""


def _start() -> "subprocess.Popen[bytes]":
    environment = os.environ | dict.fromkeys(_THREAD_COUNTS, "1")
    environment["JAX_CPU_ENABLE_ASYNC_DISPATCH"] = "0"
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )


class Child:
    """Starts when it is needed, and again after it has stopped. One thread uses it; any may `kill` it."""

    def __init__(self, timeout: float) -> None:
        self.compiled: set[Hashable] = set()  # The `kernels` of the units that this process has run.
        self._timeout = timeout
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and process.poll() is None else None

    def run(self, unit: Unit) -> Any:
        request = pickle.dumps(
            pickle.dumps(unit)
        )  # Wrapped, so that the child can read it before it imports.
        if self.pid is None:
            self.stop()
            try:
                self._process = _start()
            except OSError as error:
                raise UnitError("The server could not start the process that runs studies.") from error
        process = self._process
        assert process
        assert process.stdin
        assert process.stdout
        alarm = threading.Timer(self._timeout, process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            result, problem = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.stop()
            raise UnitError(
                "The process that runs studies stopped, or took too long over one repeat. Finished repeats "
                "are kept. Run the study again; if this comes back, lower K or the prior sd."
            ) from error
        finally:
            alarm.cancel()
        if problem is not None:
            raise UnitError(problem)
        self.compiled.add(unit.kernels)
        return result

    def kill(self) -> None:
        """End the process now. A `run` that is waiting for it fails."""
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        """End the process, and release its pipes."""
        process, self._process, self.compiled = self._process, None, set()
        if process:
            with contextlib.suppress(OSError), process:  # Leaving this closes the pipes, and waits.
                process.kill()
