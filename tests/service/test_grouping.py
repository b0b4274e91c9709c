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
