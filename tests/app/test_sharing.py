"""The cache and the queue that all visitors share."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bayeslab.app.boards.lanes import Lane

from bayeslab import InputError
from bayeslab.app.boards.cache import MB, Cache


class Left(BaseException):
    """What Streamlit raises in a run whose visitor has moved on."""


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
        assert cache.size <= 10 * MB
    assert ("popular" in cache, 99 in cache, 80 in cache) == (True, True, False)


def test_a_lane_admits_only_its_width():
    lane, inside, most = Lane(2), [], []
    pair = threading.Barrier(2)

    def work(_):
        with lane.turn(lambda ahead: None):
            inside.append(1)
            pair.wait(10)
            most.append(len(inside))
            pair.wait(10)
            inside.pop()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert most == [2] * 8


def test_whoever_waits_is_told_and_can_leave():
    lane, told = Lane(1), []

    def leave(ahead):
        told.append(ahead)
        raise Left

    with lane.turn(leave), pytest.raises(Left), lane.turn(leave):
        pass
    with lane.turn(leave):
        assert told == [0]


def test_an_overloaded_server_says_so():
    lane = Lane(1, patience=0)
    with lane.turn(print), pytest.raises(InputError, match="too busy"), lane.turn(print):
        pass
