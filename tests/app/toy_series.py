"""Repeats whose progress a test controls through files, so that no test depends on timing."""

import os
import time

from bayeslab import InputError
from bayeslab.study.series import Series


def step(folder, name, _):
    """Logs its name, then acts on it. A name that starts with "gate" waits for a file of that name."""
    with (folder / "log").open("a") as log:
        print(name, file=log)
    while name.startswith("gate") and not (folder / name).exists():
        time.sleep(0.01)
    if name == "refuse":
        raise InputError("Lower K.")
    if name == "bug":
        raise KeyError("secret")
    if name == "crash" and not (folder / "mended").exists():
        os._exit(1)
    return os.nice(0) if name == "niceness" else name


def steps(folder, names):
    return Series.of([(step, (folder, name), 1.0) for name in names.split()], 1, list, "the steps")
