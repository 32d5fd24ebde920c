"""The cache and the turns that all visitors share."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from bayeslab._fast.meter import metered, spend
from bayeslab.app.boards import turns
from bayeslab.app.boards.cache import MB, Cache
from bayeslab.app.boards.turns import Turn, taking
from bayeslab.app.lab import Lab
from bayeslab.app.settings import Settings


class Left(BaseException):
    """What Streamlit raises in a run whose visitor has moved on."""


def leave(words):
    raise Left(words)


@pytest.fixture(autouse=True)
def only_work_makes_a_turn_long(monkeypatch):
    monkeypatch.setattr(turns, "_LONG_SECONDS", np.inf)
    monkeypatch.setattr(turns, "_TELL_EVERY", 0.01)
    yield
    assert turns.has_room()


@contextmanager
def meanwhile(turn, work=0.0, cache=None):
    """Another visitor holds a place, perhaps to compute the cache's "key"."""
    inside, finish = threading.Event(), threading.Event()

    def compute():
        with taking(turn):
            spend(work)
            inside.set()
            finish.wait(30)
        return "theirs"

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(cache.get, "key", compute) if cache else pool.submit(compute)
        try:
            assert inside.wait(30)
            yield
        finally:
            finish.set()
        running.result()


def gets_in(visitor=None, work=0.0):
    try:
        with taking(Turn(visitor, lambda words: "queue" in words and leave(words))):
            spend(work)
            return True
    except Left:
        return False


def together(cache, compute, visitors=20):
    """Everyone asks for one key while the first is still computing it."""
    asked = threading.Semaphore(0)

    def slowly():
        for _ in range(visitors):
            asked.acquire(timeout=0.01)
        return compute()

    def ask():
        asked.release()
        return cache.get("key", slowly)

    with ThreadPoolExecutor(visitors) as pool:
        return [pool.submit(ask) for _ in range(visitors)]


def test_a_class_that_asks_at_once_causes_one_computation():
    calls = []
    answers = together(Cache(MB), lambda: calls.append(1) or "board")
    assert ([answer.result() for answer in answers], calls) == (["board"] * 20, [1])


def test_a_failure_is_not_kept():
    cache = Cache(MB)
    assert all(isinstance(answer.exception(), ZeroDivisionError) for answer in together(cache, lambda: 1 / 0))
    assert cache.get("key", lambda: "board") == "board"


def test_one_visitor_leaving_does_not_interrupt_the_others():
    calls = []

    def compute():
        calls.append(1)
        if len(calls) == 1:
            raise Left
        return "board"

    outcomes = [answer.exception() or answer.result() for answer in together(Cache(MB), compute)]
    assert outcomes.count("board") == 19


def test_the_cache_stays_under_its_limit_and_keeps_what_is_in_use():
    cache = Cache(10 * MB)
    for i in range(100):
        cache.get("popular", lambda: b"x")
        cache.get(i, lambda: (np.zeros(MB // 8),))
        assert sum(value[0].nbytes for value in cache.kept.values() if value != b"x") <= 10 * MB
        cache.get("popular", lambda: pytest.fail("It was dropped."))
    assert (99 in cache.kept, 80 in cache.kept) == (True, False)


def test_there_are_two_places_and_a_visitor_holds_one_at_most():
    with meanwhile(Turn("Ada")):
        assert (gets_in("Ada"), gets_in("Bo")) == (False, True)
        with meanwhile(Turn("Bo")):
            assert not gets_in("Cy")


def test_long_runs_share_one_place_and_leave_the_other_free():
    with meanwhile(Turn(), 2 * turns.LONG):
        assert (gets_in(work=2 * turns.LONG), gets_in()) == (False, True)


def test_a_long_run_gives_way_to_one_that_has_had_less():
    order, begun = [], threading.Event()

    def endless():
        with taking(Turn(limit=np.inf)):
            while not order:
                spend(2 * turns.LONG)
                begun.set()
                threading.Event().wait(0.01)
        order.append("endless")

    with ThreadPoolExecutor(1) as pool:
        pool.submit(endless)
        begun.wait(30)
        with taking(Turn()):
            spend(2 * turns.LONG)
            order.append("newcomer")
    assert order == ["newcomer", "endless"]


def test_waiting_for_anothers_fit_holds_no_place():
    cache, waiting = Cache(MB), threading.Event()

    def follow():
        with taking(Turn(tell=lambda words: waiting.set())):
            return cache.get("key", lambda: "mine")

    with ThreadPoolExecutor(1) as pool:
        with meanwhile(Turn(), cache=cache):
            follower = pool.submit(follow)
            assert waiting.wait(30)
            assert gets_in()
        assert follower.result() == "theirs"


def test_a_fit_that_has_given_way_blocks_no_other():
    paused, finish = threading.Event(), threading.Event()

    def pause(work):
        paused.set()
        finish.wait(60)

    def fit(seed, listener):
        with metered(listener):
            return Lab(Settings(seed=seed), Cache(MB)).laplace

    with ThreadPoolExecutor(2) as pool:
        try:
            pool.submit(fit, 1, pause)
            assert paused.wait(30)
            assert pool.submit(fit, 2, float).result(20).path.converged
        finally:
            finish.set()


def test_work_stops_at_the_limit_or_when_its_visitor_has_left():
    done = []

    def work(turn):
        with taking(turn):
            for chunk in range(10**6):
                done.append(chunk)
                spend(turns.LIMIT / 10)

    with pytest.raises(turns.TooCostly):
        work(Turn())
    assert len(done) == 11
    with pytest.raises(Left, match="long run"):
        work(Turn(tell=leave, limit=np.inf))


def test_a_preview_is_declined_unless_the_server_is_idle_and_the_work_small():
    def declined(work):
        try:
            with taking(Turn(preview=True)):
                return spend(work)
        except turns.Declined as why:
            return "costly" if why.costly else "busy"

    assert (declined(1), declined(2 * turns.LONG)) == (None, "costly")
    with meanwhile(Turn()):
        assert declined(1) == "busy"
    with meanwhile(Turn(preview=True)):
        assert (declined(1), gets_in()) == ("busy", True)


def test_an_overloaded_server_says_so(monkeypatch):
    with meanwhile(Turn()), meanwhile(Turn()):
        monkeypatch.setattr(turns, "_PATIENCE", 0)
        with pytest.raises(turns.Busy, match="too busy"), taking(Turn()):
            pass
