"""Compile the engine and draw the likeliest pictures before anyone asks for them."""

import ctypes
import gc
import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from bayeslab import runtime
from bayeslab.errors import InputError
from bayeslab.lab.settings import SAMPLERS, Settings
from bayeslab.pages import PAGES, tour
from bayeslab.pages.page import Page, View
from bayeslab.ui import assets, drawing

log = logging.getLogger(__name__)
done = threading.Event()


def plan() -> Iterator[tuple[Page, View, Settings]]:
    """Each page's first view, then the tour, then whatever else two or three weights can need."""
    usual, mcmc = Settings(), PAGES["mcmc"]
    for page in PAGES.values():
        yield page, page.views[0], usual
    for stop in tour.stops():
        yield PAGES[stop.page], PAGES[stop.page].view(stop.settings.view), stop.settings
    for settings in (usual, replace(usual, intercept=True)):
        yield from ((page, view, settings) for page in PAGES.values() for view in page.views)
        yield from ((mcmc, mcmc.view("moves"), replace(settings, sampler=sampler)) for sampler in SAMPLERS)


def warm(stopping: threading.Event) -> None:
    began = time.monotonic()
    assets.compressed("plotly.min.js")
    for page, view, settings in plan():
        if stopping.is_set():
            return
        try:
            with suppress(InputError):  # An instructor's stop may show a refusal on purpose.
                drawing.draw(page, view, drawing.shared_lab(settings), queue=False)
        except Exception:
            log.exception("The warm-up could not draw /%s?view=%s", page.slug, view.slug)
    gc.collect()
    gc.freeze()  # What is loaded by now stays for good, so later collections need not walk it.
    if sys.platform == "linux":
        with suppress(AttributeError):  # glibc keeps what the compiler has freed, unless it is asked.
            ctypes.CDLL(None).malloc_trim(0)
    log.info("The engine is warm after %.0f s.", time.monotonic() - began)
    done.set()


@contextmanager
def in_background() -> Iterator[None]:
    tour.stops()  # A fault in the tour stops the server here, with its message.
    runtime.keep_compiled_code()
    stopping = threading.Event()
    thread = threading.Thread(target=warm, args=(stopping,), name="warm-up", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()  # Python must not exit while the compiler is running.
