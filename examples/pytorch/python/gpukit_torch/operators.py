"""gpukit's products, quantize, attention and sum on PyTorch's tensors, in its current stream."""

from collections.abc import Sequence
from types import ModuleType
from typing import Literal

import torch
from torch.compiler import is_dynamo_compiling
from torch.overrides import has_torch_function

from . import _native


def operators_for(*tensors: torch.Tensor | None) -> ModuleType:
    """The native module, which is quicker to call, unless torch.compile or a __torch_function__ has to see the call."""
    operators: ModuleType = torch.ops.gpukit if is_dynamo_compiling() or has_torch_function(tensors) else _native
    return operators


def linear(
    x: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    *,
    activation: Literal["relu", "gelu"] | None = None,
    out: torch.Tensor | None = None,
) -> torch.Tensor:
    """F.linear, and then the activation. GELU has its erf form, as F.gelu has by default."""
    if out is None:
        return operators_for(x, weight, bias).linear(x, weight, bias, activation)
    operators_for(out, x, weight, bias).linear_out(out, x, weight, bias, activation)
    return out


def matmul(a: torch.Tensor, b: torch.Tensor, *, out: torch.Tensor | None = None) -> torch.Tensor:
    """torch.matmul, for vectors, matrices and batches that broadcast."""
    if out is None:
        return operators_for(a, b).matmul(a, b, None)
    operators_for(out, a, b).matmul_out(out, a, b, None)
    return out


def addmm(
    c: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    *,
    beta: float = 1,
    alpha: float = 1,
    out: torch.Tensor | None = None,
) -> torch.Tensor:
    """beta * c + alpha * (a @ b). c broadcasts, may be `out`, and is not read if beta is 0."""
    if out is None:
        return operators_for(c, a, b).addmm(c, a, b, beta, alpha)
    operators_for(out, c, a, b).addmm_out(out, c, a, b, beta, alpha)
    return out


def swiglu(
    x: torch.Tensor, gate_weight: torch.Tensor, up_weight: torch.Tensor, *, out: torch.Tensor | None = None
) -> torch.Tensor:
    """silu(linear(x, gate_weight)) * linear(x, up_weight)."""
    if out is None:
        return operators_for(x, gate_weight, up_weight).swiglu(x, gate_weight, up_weight)
    operators_for(out, x, gate_weight, up_weight).swiglu_out(out, x, gate_weight, up_weight)
    return out


def scaled_mm(
    a: torch.Tensor,
    b: torch.Tensor,
    scale_a: torch.Tensor,
    scale_b: torch.Tensor,
    *,
    bias: torch.Tensor | None = None,
    out_dtype: torch.dtype = torch.bfloat16,
    use_fast_accum: bool = False,
) -> torch.Tensor:
    """a @ b for FP8 or int8. Along each side, an operand has one scale, one for each element, or one for each 128."""
    return torch.ops.gpukit.scaled_mm.default(a, b, scale_a, scale_b, bias, out_dtype, use_fast_accum)


def grouped_mm(
    a: torch.Tensor,
    b: torch.Tensor,
    offs: torch.Tensor | None = None,
    *,
    scale_a: torch.Tensor | None = None,
    scale_b: torch.Tensor | None = None,
    indices: torch.Tensor | None = None,
) -> torch.Tensor:
    """torch._grouped_mm, for groups that end at `offs`. With `indices`, a[indices] takes the place of a."""
    if scale_a is None and scale_b is None:
        if offs is None and indices is None and a.dim() == b.dim() == 3:
            return matmul(a, b)
        return torch.ops.gpukit.grouped_mm.default(a, b, offs, indices)
    return torch.ops.gpukit.scaled_grouped_mm.default(a, b, offs, indices, scale_a, scale_b)


def quantize(
    x: torch.Tensor, block: Sequence[int], dtype: torch.dtype = torch.float8_e4m3fn
) -> tuple[torch.Tensor, torch.Tensor]:
    """The values of a matrix, and a scale for each block of (rows, columns)."""
    values, scales = torch.ops.gpukit.quantize.default(x, list(block), dtype)
    return values, scales


def gemm(a: torch.Tensor, b: torch.Tensor, *, allow_tf32: bool = False) -> torch.Tensor:
    """a @ b, for matrices or batches of them."""
    return operators_for(a, b).gemm(a, b, allow_tf32)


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
    return operators_for(values).sum(values)
