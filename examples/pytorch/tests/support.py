from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch.utils._python_dispatch import TorchDispatchMode


def whole_numbers(*shape: int, dtype: torch.dtype = torch.half) -> torch.Tensor:
    """Small ones, so that sums of them and of their products are exact in any order."""
    return torch.randint(-2, 3, shape, device="cuda").to(dtype)


def assert_equal(got: torch.Tensor, expected: torch.Tensor) -> None:
    """In shape, dtype, device and every element."""
    torch.testing.assert_close(got, expected, rtol=0, atol=0)


def product(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Rounded once. PyTorch's 16-bit GEMM may round its partial sums too."""
    return (a.double() @ b.double()).to(a.dtype)


def assert_near(got: torch.Tensor, exact: torch.Tensor) -> None:
    """Within a few roundings of doubles, and in float near enough to tell the two forms of GELU apart."""
    tolerance = max(4 * torch.finfo(got.dtype).eps, 1e-4)
    torch.testing.assert_close(got.double(), exact, rtol=tolerance, atol=tolerance)


def spread(scales, shape, block):
    rows, columns = (torch.arange(side, device="cuda") // each for side, each in zip(shape, block, strict=True))
    return scales[rows][:, columns]


def operand(rows, columns, block, dtype):
    """Its values, its scales, and what they stand for."""
    values = whole_numbers(rows, columns)
    scales = 2.0 ** whole_numbers(max(1, -(-rows // block[0])), max(1, -(-columns // block[1])), dtype=torch.float)
    return values.to(dtype), scales, values.double() * spread(scales, values.shape, block)


def gpukit_calls(work: Callable[..., object], *arguments: object) -> list[str]:
    """The names of gpukit's operators that `work` runs."""
    names = []

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, _types, arguments=(), keywords=None):
            names.append(operator.name())
            return operator(*arguments, **(keywords or {}))

    with Recorder():
        work(*arguments)
    return [name.removeprefix("gpukit::") for name in names if name.startswith("gpukit::")]


def peak_bytes(work: Callable[[], object]) -> int:
    """The most memory that `work` holds at once."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    work()
    return int(torch.cuda.max_memory_allocated() - before)


@contextmanager
def tf32(allowed: bool) -> Iterator[None]:
    before = torch.backends.cuda.matmul.allow_tf32
    torch.backends.cuda.matmul.allow_tf32 = allowed
    try:
        yield
    finally:
        torch.backends.cuda.matmul.allow_tf32 = before


DTYPES = [torch.half, torch.bfloat16, torch.float]

Form = Callable[[int, int, torch.dtype], torch.Tensor]
FORMS: dict[str, Form] = {
    "contiguous": lambda rows, columns, dtype: whole_numbers(rows, columns, dtype=dtype),
    "transposed": lambda rows, columns, dtype: whole_numbers(columns, rows, dtype=dtype).T,
    "block": lambda rows, columns, dtype: whole_numbers(rows + 3, columns + 5, dtype=dtype)[1:-2, 3:-2],
    "transposed block": lambda rows, columns, dtype: whole_numbers(columns, rows + 8, dtype=dtype)[:, 8:].T,
    "every other row": lambda rows, columns, dtype: whole_numbers(2 * rows, columns, dtype=dtype)[::2],
}
# These have no gpukit view, so only the calls that may copy take them.
ALL_FORMS: dict[str, Form] = FORMS | {
    "every other column": lambda rows, columns, dtype: whole_numbers(rows, 2 * columns, dtype=dtype)[:, ::2],
    "one row repeated": lambda rows, columns, dtype: whole_numbers(columns, dtype=dtype).expand(rows, columns),
}
