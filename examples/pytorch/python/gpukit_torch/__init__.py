"""gpukit's GEMM, attention, sum and timer on PyTorch's tensors. Each works in PyTorch's current stream."""

import torch

from . import _native

__all__ = ["Timer", "attention", "gemm", "plan_gemm", "sum"]


def gemm(a: torch.Tensor, b: torch.Tensor, *, allow_tf32: bool = False) -> torch.Tensor:
    """a @ b, for matrices or batches of them."""
    return torch.ops.gpukit.gemm.default(a, b, allow_tf32)


def plan_gemm(a: torch.Tensor, b: torch.Tensor, *, allow_tf32: bool = False) -> str:
    """Which kernel `gemm` runs for these tensors."""
    return str(torch.ops.gpukit.plan_gemm(a, b, allow_tf32))


def attention(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, *, is_causal: bool = False, scale: float | None = None
) -> torch.Tensor:
    """scaled_dot_product_attention for [batch, heads, length, depth], forward only. k and v may have fewer heads."""
    return torch.ops.gpukit.attention.default(q, k, v, is_causal, scale)


def sum(values: torch.Tensor) -> torch.Tensor:
    """The sum of all elements, with the dtype that torch.sum gives it."""
    return torch.ops.gpukit.sum(values)


class Timer:
    """Times what a `with` block enqueues in the stream that is current at its start."""

    def __init__(self) -> None:
        self._timer: _native.EventTimer | None = None

    def __enter__(self) -> "Timer":
        stream = torch.cuda.current_stream()
        self._timer = _native.EventTimer()  # its events belong to the device that is current now
        self._timer.start(stream.cuda_stream)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None and self._timer is not None:
            self._timer.stop()

    @property
    def milliseconds(self) -> float:
        """Waits for the timed work. Raises unless the block has run to its end."""
        if self._timer is None:
            raise RuntimeError("gpukit_torch.Timer: no `with` block has started the timer")
        return self._timer.milliseconds()
