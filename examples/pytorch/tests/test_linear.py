from functools import partial
from typing import Literal

import pytest
import torch
from gpukit_torch import linear
from support import ALL_FORMS, DTYPES, assert_equal, assert_near, peak_bytes, whole_numbers
from torch.nn import functional

Activation = Literal["relu", "gelu"] | None
ACTIVATIONS = [None, "relu", "gelu"]


def reference(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None, activation: Activation) -> torch.Tensor:
    sums = functional.linear(x.double(), weight.double()) + (0 if bias is None else bias.double())
    return sums if activation is None else getattr(functional, activation)(sums)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_any_number_of_dimensions(dtype: torch.dtype, activation: Activation) -> None:
    for n, k in [(72, 40), (67, 35), (1, 8), (0, 8), (8, 0), (768, 512)]:
        weight = whole_numbers(n, k, dtype=dtype) / 8
        for leading in [(), (1,), (0,), (1024,), (5, 1), (2, 3, 4, 9), (3, 0)]:
            x = whole_numbers(*leading, k, dtype=dtype)
            for bias in (None, whole_numbers(n, dtype=dtype)):
                got = linear(x, weight, bias, activation=activation)
                assert got.dtype == dtype
                assert_near(got, reference(x, weight, bias, activation))


@pytest.mark.parametrize("activation", [None, "relu"])
def test_any_strides(activation: Activation) -> None:
    bias = whole_numbers(144)[::2]
    permuted = whole_numbers(3, 4, 5, 6, 40).permute(2, 1, 0, 3, 4)
    for x in [permuted, *(form(136, 40, torch.half) for form in ALL_FORMS.values())]:
        for form in ALL_FORMS.values():
            weight = form(72, 40, torch.half)
            assert_equal(linear(x, weight, bias, activation=activation), reference(x, weight, bias, activation).half())


@pytest.mark.parametrize(
    ("weight_shape", "bias_shape"),
    [((16, 40), shape) for shape in [(), (1,), (1, 16), (24, 1), (24, 16), (3, 1, 16)]] + [((40,), ()), ((40,), (24,))],
    ids=str,
)
def test_the_bias_broadcasts(weight_shape: tuple[int, ...], bias_shape: tuple[int, ...]) -> None:
    x, weight, bias = whole_numbers(3, 24, 40), whole_numbers(*weight_shape), whole_numbers(*bias_shape)
    assert_equal(linear(x, weight, bias, activation="relu"), reference(x, weight, bias, "relu").half())


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_nan_stays(activation: Activation) -> None:
    x = whole_numbers(24, 40)
    x[5, 7] = torch.nan
    y = linear(x, whole_numbers(16, 40), whole_numbers(16), activation=activation)
    assert_equal(y.isnan(), x.isnan().any(1, keepdim=True).expand_as(y))


def test_views_are_not_copied() -> None:
    large, small, bias = whole_numbers(8192, 4096), whole_numbers(16, 4096), whole_numbers(4096)
    for view in (large[:4096].T, large[4096:], large[1::2]):
        assert peak_bytes(partial(linear, small, view, bias, activation="gelu")) < view.nbytes / 2
        assert peak_bytes(partial(linear, view, small)) < view.nbytes / 2


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("leading", [(), (24,), (3, 2, 5), (0,)], ids=str)
def test_gradients(leading: tuple[int, ...], activation: Activation) -> None:
    operands = [(whole_numbers(*shape, dtype=torch.float) / 2) for shape in [(*leading, 40), (16, 40), (16,)]]
    x, weight, bias = (operand.requires_grad_() for operand in operands)
    of_result = whole_numbers(*leading, 16, dtype=torch.float)
    got = torch.autograd.grad(linear(x, weight, bias, activation=activation), operands, of_result)
    expected = torch.autograd.grad(reference(x, weight, bias, activation).float(), operands, of_result)
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-4)
    assert got[1].is_contiguous()


def test_a_frozen_weight_does_not_keep_the_input() -> None:
    x, weight = whole_numbers(24, 40).requires_grad_(), whole_numbers(16, 40)
    hidden = x.clone()
    y = linear(hidden, weight)
    hidden.zero_()
    y.sum().backward()
    assert_equal(x.grad, weight.sum(0).expand(24, 40))


def test_the_weight_gets_one_gradient_for_the_whole_batch() -> None:
    x, weight = whole_numbers(8, 8, 1, 2048).transpose(0, 1), whole_numbers(2048, 2048).requires_grad_()
    assert peak_bytes(linear(x, weight).sum().backward) < 3 * weight.nbytes


def test_mistakes_are_named() -> None:
    x = whole_numbers(4, 8)
    with pytest.raises(ValueError, match="activation is 'tanh', not 'relu', 'gelu' or None"):
        linear(x, x, activation="tanh")  # type: ignore[arg-type]
    with pytest.raises(ValueError, match=r"x is \[4, 8\] and weight is \[8, 4\], but their last dimensions must be"):
        linear(x, x.T)
    with pytest.raises(ValueError, match="a weight needs 1 or 2 dimensions"):
        linear(x, x[None])
    with pytest.raises(ValueError, match=r"bias is \[8\], which does not broadcast to the result's \[4, 4\]"):
        linear(x, x, x[0])
    with pytest.raises(ValueError, match="bias is on cpu, not on a CUDA device"):
        linear(x, x, x[:, 0].cpu())
