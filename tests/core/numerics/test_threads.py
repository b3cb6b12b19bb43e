import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import surrolab as sl
from surrolab.core.numerics import threads


def limits():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


def test_overlapping_claims_leave_the_limit_as_it_was():
    with threadpool_limits(2):
        before = limits()
        first, second = threads.blas(spread=True), threads.blas()
        first.__enter__()
        second.__enter__()
        assert set(limits()) <= {1}
        first.__exit__(None, None, None)
        assert set(limits()) <= {1}
        second.__exit__(None, None, None)
        assert limits() == before


def test_a_failure_stops_the_other_threads(monkeypatch):
    monkeypatch.setattr(threads, "CORES", 2)
    handle, both_begun = sl.Handle(), threading.Barrier(2)

    def work(item):
        both_begun.wait(5)
        while item == "slow":
            handle.check()
        raise sl.InputError("the cause")

    with pytest.raises(sl.InputError, match="the cause"):
        threads.side_by_side(work, ["slow", "failing"], handle=handle)


def test_any_thread_can_claim():
    seen = []

    def claim():
        with threads.blas():
            seen.extend(limits())

    with threadpool_limits(2):
        claim()
        thread = threading.Thread(target=claim)
        thread.start()
        thread.join()
    assert set(seen) <= {1}
