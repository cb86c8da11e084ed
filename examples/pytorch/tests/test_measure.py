import math
import time
from collections.abc import Callable

import pytest
import torch
from gpukit_torch import compare, linear, measure
from support import whole_numbers

CLOCKS = 200_000  # 0.1 ms or more
QUICK = {"time_limit": 100}


def sleeping(clocks: float = CLOCKS) -> Callable[[], None]:
    return lambda: torch.cuda._sleep(round(clocks))


@pytest.mark.parametrize("side_stream", [False, True])
@pytest.mark.parametrize("mode", ["single", "stream", "mixed", "sustained", "graph"])
def test_a_known_number_of_clocks(mode: str, side_stream: bool) -> None:
    stream = torch.cuda.Stream() if side_stream else torch.cuda.default_stream()
    with torch.cuda.stream(stream):
        result = measure(sleeping(), mode=mode, **QUICK)
        assert torch.cuda.current_stream() == stream
    assert result.mode == mode
    assert result.interval[0] <= result.median <= result.interval[1]
    assert result.median == pytest.approx(CLOCKS / result.clock.median_megahertz / 1000, rel=0.1)


def test_a_triton_kernel() -> None:
    pytest.importorskip("triton")
    from race_do_bench import spin

    assert measure(spin(100), **QUICK).median == pytest.approx(0.1, abs=0.006)


def test_the_hosts_time_stays_out_unless_the_work_waits() -> None:
    def slow_host() -> None:
        time.sleep(0.002)
        sleeping()()

    result = measure(slow_host, **QUICK)
    assert result.median < 1 < result.host_time
    assert not result.includes_host_time
    waiting = measure(lambda: (slow_host(), torch.cuda.synchronize()), **QUICK)
    assert waiting.median > 2
    assert waiting.includes_host_time
    assert "no gate" in str(waiting)


def test_verdicts() -> None:
    compared = compare(sleeping(), sleeping(1.1 * CLOCKS), sleeping(), names=["old", "new", "again"], **QUICK)
    assert [compared.ratio(*pair).verdict for pair in [(), (0, 1), (2,)]] == ["slower", "faster", "same"]
    assert compared.ratio().value == pytest.approx(1 / 1.1, rel=0.02)
    assert compared[1].name == "new"
    assert "new against old: slower" in str(compared)


@pytest.mark.parametrize("mode", ["single", "graph"])
def test_products_with_rates_and_a_check(mode: str) -> None:
    x = whole_numbers(1024, 1024)
    expected, flops = x @ x.T, 2 * 1024**3
    works = lambda: x @ x.T, lambda: linear(x, x), lambda: x @ x
    compared = compare(*works, check=expected.equal, mode=mode, flops=(flops, "fp16"), bytes=3 * x.nbytes, **QUICK)
    for result in compared.results[:2]:
        assert result.flops.per_second == pytest.approx(1000 * flops / result.median)
        assert result.bandwidth.per_second == pytest.approx(3000 * x.nbytes / result.median)
    assert compared[2].stopped_by == "wrong answer"
    assert math.isnan(compared[2].median)
    assert compared.ratio(2).verdict == "undecided"


def test_set_up_is_not_timed_and_samples_are_counted() -> None:
    result = measure(sleeping(), set_up=sleeping(20 * CLOCKS), mode="stream", samples=(7, 7), sample_size=(100, 3))
    assert (len(result.samples), result.calls_per_sample) == (7, 3)
    assert result.median < 1.5 * CLOCKS / result.clock.median_megahertz / 1000


def test_a_backward_pass() -> None:
    x = whole_numbers(2048, 2048).requires_grad_()
    loss = linear(x, x).sum()
    result = measure(lambda: torch.autograd.grad(loss, x, retain_graph=True), **QUICK)
    assert result.median > measure(lambda: linear(x, x), **QUICK).median


def test_work_that_is_missing_or_in_another_stream() -> None:
    assert measure(lambda: None, **QUICK).found_no_work
    other = torch.cuda.Stream()

    def elsewhere() -> None:
        with torch.cuda.stream(other):
            sleeping(10 * CLOCKS)()

    with pytest.raises(RuntimeError, match='"elsewhere" leaves work in another stream'):
        measure(elsewhere, samples=(5, 5), warm_up=0)


@pytest.mark.parametrize("mode", ["single", "graph"])
def test_what_the_work_raises_comes_through(mode: str) -> None:
    lengths = [CLOCKS] * 3
    with pytest.raises(IndexError, match="pop from empty list"):
        measure(lambda: torch.cuda._sleep(lengths.pop()), mode=mode)
    assert torch.cuda.current_stream() == torch.cuda.default_stream()
    assert measure(sleeping(), **QUICK).samples


def test_mistakes_are_named() -> None:
    work = sleeping()
    with pytest.raises(TypeError, match="work is a Tensor, not a callable"):
        measure(whole_numbers(4))
    with pytest.raises(TypeError, match="there is no option 'rep'"):
        measure(work, rep=100)
    with pytest.raises(TypeError, match="samples is 5, not tuple"):
        measure(work, samples=5)
    with pytest.raises(ValueError, match="mode is 'cold', not one of single, stream"):
        measure(work, mode="cold")
    with pytest.raises(RuntimeError, match="time_limit is -1"):
        measure(work, time_limit=-1)
    with pytest.raises(ValueError, match="two or more callables"):
        compare([work, work])
    with pytest.raises(ValueError, match="2 contenders, but 1 names"):
        compare(work, work, names=["one"])
