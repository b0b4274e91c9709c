import asyncio
from threading import Event

import pytest

from rateagain.errors import InputError, UnavailableError
from rateagain.service.grouping import Grouper


def test_what_comes_during_one_group_is_the_next_and_each_job_has_its_own_outcome():
    groups, has_begun, may_end = [], Event(), Event()

    def serve(jobs):
        groups.append(jobs)
        has_begun.set()
        may_end.wait()
        return [InputError("odd") if job % 2 else job * 10 for job in jobs]

    grouper = Grouper("test", serve, size=lambda job: 1)
    grouper.start()
    first = grouper.submit(0)
    has_begun.wait()
    later = [grouper.submit(job) for job in (2, 3, 4, 6)]
    later[2].cancel()
    may_end.set()
    grouper.stop()
    assert groups == [[0], [2, 3, 6]]
    assert (first.result(), later[0].result(), later[3].result()) == (0, 20, 60)
    assert str(later[1].exception()) == "odd"
    with pytest.raises(UnavailableError):
        grouper.submit(8)


def test_a_failed_group_fails_its_jobs_and_the_next_is_served():
    grouper = Grouper("test", lambda jobs: [1 / job for job in jobs], size=lambda job: 1)
    grouper.start()
    assert isinstance(grouper.submit(0).exception(), ZeroDivisionError)
    assert grouper.submit(2).result() == 0.5
    grouper.stop()


def test_an_event_loop_gets_each_outcome_and_may_leave_before_one():
    may_end = Event()

    def serve(jobs):
        may_end.wait()
        return [job or InputError("none") for job in jobs]

    async def ask():
        left, *others = map(grouper.awaited, (1, 0, 2))
        left.cancel()
        may_end.set()
        outcomes = await asyncio.gather(*others, return_exceptions=True)
        may_end.clear()
        grouper.awaited(3)
        return outcomes

    grouper = Grouper("test", serve, size=lambda job: 1)
    grouper.start()
    assert list(map(str, asyncio.run(ask()))) == ["none", "2"]
    may_end.set()
    assert grouper.submit(4).result() == 4
    grouper.stop()
