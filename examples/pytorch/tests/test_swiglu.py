from functools import partial
from itertools import pairwise

import pytest
import torch
from gpukit_torch import swiglu
from support import ALL_FORMS, DTYPES, assert_near, peak_bytes, whole_numbers
from torch.nn import functional


def reference(x: torch.Tensor, gate_weight: torch.Tensor, up_weight: torch.Tensor) -> torch.Tensor:
    gate, up = (functional.linear(x.double(), weight.double()) for weight in (gate_weight, up_weight))
    return functional.silu(gate) * up


def pairs_in(fused: torch.Tensor) -> list[tuple[torch.Tensor, torch.Tensor]]:
    first, second = fused.chunk(2)
    return [(first, second), (second, first), (fused[0::2], fused[1::2])]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("n", "k"), [(72, 40), (67, 35), (1, 8), (0, 8), (8, 0), (768, 512)])
def test_any_number_of_dimensions(dtype: torch.dtype, n: int, k: int) -> None:
    fused = whole_numbers(2, n, k, dtype=dtype) / 16
    for leading in [(), (1,), (0,), (1024,), (5, 1), (2, 3, 4, 9)]:
        x = whole_numbers(*leading, k, dtype=dtype)
        got = swiglu(x, *fused)
        assert got.dtype == dtype
        assert_near(got, reference(x, *fused))


def test_any_strides() -> None:
    weights = [form(72, 40, torch.half) for form in ALL_FORMS.values()]
    pairs = [*zip(weights, weights, strict=True), *pairwise(weights), *pairs_in(whole_numbers(144, 40))]
    rows = whole_numbers(3, 4, 5, 6, 80) / 8
    for x in (rows[..., :40].permute(2, 1, 0, 3, 4), rows[..., ::2], (whole_numbers(40, 136) / 8).T):
        for pair in pairs:
            assert_near(swiglu(x, *pair), reference(x, *pair))


def test_neither_the_parts_of_a_fused_weight_nor_their_products_are_stored() -> None:
    x, out = whole_numbers(4096, 2048), whole_numbers(4096, 4096)
    for gate_weight, up_weight in pairs_in(whole_numbers(8192, 2048)):
        assert peak_bytes(partial(swiglu, x, gate_weight, up_weight, out=out)) < gate_weight.nbytes / 2


@pytest.mark.parametrize("leading", [(), (3, 2, 5)], ids=str)
def test_gradients(leading: tuple[int, ...]) -> None:
    x, fused = ((whole_numbers(*shape, dtype=torch.float) / 4).requires_grad_() for shape in [(*leading, 40), (32, 40)])
    of_result = whole_numbers(*leading, 16, dtype=torch.float)
    got = torch.autograd.grad(swiglu(x, *fused.chunk(2)), (x, fused), of_result)
    expected = torch.autograd.grad(reference(x, *fused.chunk(2)).float(), (x, fused), of_result)
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("requires_grad", [False, True])
def test_unequal_weights_are_named(requires_grad: bool) -> None:
    x = whole_numbers(4, 8).requires_grad_(requires_grad)
    with pytest.raises(ValueError, match=r"gate_weight is \[4, 8\] and up_weight is \[1, 8\], but their shapes must"):
        swiglu(x, x, x[:1])
    with pytest.raises(TypeError, match="x is Half, but up_weight is Float"):
        swiglu(x, x, x.float())
