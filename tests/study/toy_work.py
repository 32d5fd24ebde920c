"""Units whose progress a test controls through files, so that no test depends on how long anything takes."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from bayeslab import InputError


@dataclass(frozen=True)
class Step:
    """Logs its name, then acts on it. A name that starts with "gate" waits for a file of that name."""

    folder: Path
    name: str
    seconds = 1.0
    kernels = None

    def run(self):
        with (self.folder / "log").open("a") as log:
            print(self.name, file=log)
        print("This must not reach the pipe.", flush=True)
        while self.name.startswith("gate") and not (self.folder / self.name).exists():
            time.sleep(0.01)
        if self.name == "refuse":
            raise InputError("Lower K.")
        if self.name == "bug":
            raise KeyError("secret")
        if self.name == "crash" and not (self.folder / "mended").exists():
            os._exit(1)
        return self.name


@dataclass(frozen=True)
class Steps:
    folder: Path
    names: str

    def units(self):
        return [Step(self.folder, name) for name in self.names.split()]

    def collect(self, finished):
        return " ".join(finished)

    def advice(self, share):
        return "Lower the steps."
