"""gpukit's measure and compare, for Python callables that enqueue work in PyTorch's current stream."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

import torch
from typing_extensions import TypedDict, Unpack

from . import _native
from .results import Clock, Comparison, Measurement, Mode, Rate, Ratio

Work = Callable[[], object]
Check = Callable[[Any], object]
Member = TypeVar("Member")

# cudaStreamLegacy names the default stream too. For the handle 0, gpukit would make a stream of its own.
DEFAULT_STREAM = 1


class Options(TypedDict, total=False):
    """Each is the setter of gpukit::measure_options of that name, with times in milliseconds."""

    mode: Mode
    precision: float
    tolerance: float
    time_limit: float
    warm_up: float
    samples: tuple[int, int]
    sample_size: tuple[float, int]
    flops: float | tuple[float, Literal["fp32", "fp64", "tf32", "fp16", "int8"]]
    bytes: float
    locked_megahertz: float
    set_up: Work


def measure(work: Work, *, check: Check | None = None, **options: Unpack[Options]) -> Measurement:
    """Times `work()`. If `check` rejects what the first call returns, the work gets no time."""
    call = "gpukit_torch.measure"
    entrant = entrant_for(call, work, name_of(work, "work"), check)
    with native_options(call, options) as settings:
        return measurement_from(_native.measure(entrant, settings))


def compare(
    *contenders: Work, names: Sequence[str] | None = None, check: Check | None = None, **options: Unpack[Options]
) -> Comparison:
    """Times the contenders in shuffled turns, so that drift in the clock or the machine falls on all alike."""
    call = "gpukit_torch.compare"
    if len(contenders) < 2:
        raise ValueError(f"{call}: it takes two or more callables as separate arguments, but got {len(contenders)}")
    if names is None:
        names = [name_of(work, f"contender {index}") for index, work in enumerate(contenders)]
    if len(names) != len(contenders):
        raise ValueError(f"{call}: there are {len(contenders)} contenders, but {len(names)} names")
    entrants = [entrant_for(call, work, name, check) for work, name in zip(contenders, names, strict=True)]
    with native_options(call, options) as settings:
        results, ratios = _native.compare(entrants, settings)
    return Comparison(list(map(measurement_from, results)), [[Ratio(**fields) for fields in row] for row in ratios])


def name_of(work: Work, otherwise: str) -> str:
    name = getattr(work, "__name__", "")
    return name if name.isidentifier() else otherwise


def entrant_for(call: str, work: Work, name: str, check: Check | None) -> tuple[str, Work, Callable[[], bool] | None]:
    if not callable(work):
        raise TypeError(f"{call}: {name} is a {type(work).__name__}, not a callable. Write `lambda: f(x)` for `f(x)`")
    if check is None:
        return name, work, None
    first_result: list[object] = []

    def work_and_keep_first() -> None:
        result = work()
        if not first_result:
            first_result.append(result)

    return name, work_and_keep_first, lambda: bool(check(first_result[0]))


def measurement_from(fields: dict[str, Any]) -> Measurement:
    parts = {"flops": Rate, "bandwidth": Rate, "clock": Clock}
    return Measurement(**fields | {name: part(**fields[name]) for name, part in parts.items() if fields[name]})


@functools.cache
def capture_stream(device: torch.device) -> torch.cuda.Stream:
    """One for each device, because PyTorch keeps memory and a cuBLAS workspace for each stream that it meets."""
    return torch.cuda.Stream(device)


@contextmanager
def native_options(call: str, options: Options) -> Iterator[_native.MeasureOptions]:
    """The options for the current stream. The default stream cannot be captured, so graph mode moves to another."""
    callers = torch.cuda.current_stream()
    moves = options.get("mode") == "graph" and callers.cuda_stream == 0
    stream = capture_stream(callers.device) if moves else callers
    settings = _native.MeasureOptions(stream.cuda_stream or DEFAULT_STREAM)
    for name, value in options.items():
        settings = with_option(call, settings, name, value)
    if moves:
        stream.wait_stream(callers)
    with torch.cuda.stream(stream):
        yield settings


def with_option(call: str, settings: _native.MeasureOptions, name: str, value: object) -> _native.MeasureOptions:
    if name not in Options.__annotations__:
        raise TypeError(f"{call}: there is no option {name!r}. The options are {', '.join(Options.__annotations__)}")
    arguments = list(value) if isinstance(value, tuple) else [value]
    if name == "mode":
        arguments = [member(call, "mode", value, _native.Mode.__members__)]
    if name == "flops":
        unit = arguments[1] if len(arguments) > 1 else "fp32"
        arguments[1:2] = [member(call, "the arithmetic of flops", unit, _native.Arithmetic.__members__)]
    if name == "set_up" and value is None:
        return settings
    try:
        changed: _native.MeasureOptions = getattr(settings, name)(*arguments)
    except TypeError:
        raise TypeError(f"{call}: {name} is {value!r}, not {Options.__annotations__[name]}") from None
    return changed


def member(call: str, name: str, value: object, members: Mapping[str, Member]) -> Member:
    if not isinstance(value, str) or value not in members:
        raise ValueError(f"{call}: {name} is {value!r}, not one of {', '.join(members)}")
    return members[value]
