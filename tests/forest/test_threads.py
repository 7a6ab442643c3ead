import threading

import pytest

from rfstudio.threads import Workers


def test_results_come_in_order_even_if_they_finish_out_of_order():
    second_is_done = threading.Event()

    def work(number):
        if number == 0:
            assert second_is_done.wait(30)
        second_is_done.set()
        return number

    with Workers(2) as workers:
        assert list(workers.map(work, range(20))) == list(range(20))


def test_work_runs_only_a_little_ahead_of_its_reader():
    items = iter(range(1000))
    with Workers(2) as workers:
        next(workers.map(str, items))
    assert next(items) < 10


@pytest.mark.parametrize("n_threads", [1, 2])
def test_an_error_in_the_work_reaches_the_reader(n_threads):
    with pytest.raises(ZeroDivisionError), Workers(n_threads) as workers:
        list(workers.map(lambda number: 1 / number, [1, 0, 2]))
