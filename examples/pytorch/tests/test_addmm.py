import pytest
import torch
from gpukit_torch import addmm
from support import ALL_FORMS, DTYPES, assert_equal, product, whole_numbers


def reference(c: torch.Tensor, a: torch.Tensor, b: torch.Tensor, beta: float, alpha: float) -> torch.Tensor:
    return (beta * c.double() + alpha * (a.double() @ b.double())).to(c.dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("m", "n", "k"), [(1, 40, 24), (129, 67, 35), (8, 8, 0), (1024, 768, 512), (64, 64, 32768)])
def test_c_may_have_any_strides_and_is_only_read(dtype: torch.dtype, m: int, n: int, k: int) -> None:
    a, b = whole_numbers(m, k, dtype=dtype), whole_numbers(n, k, dtype=dtype).T
    for form in ALL_FORMS.values():
        c = form(m, n, dtype)
        before = c.clone()
        assert_equal(addmm(c, a, b, beta=-2, alpha=0.5), reference(before, a, b, -2, 0.5))
        assert_equal(c, before)


@pytest.mark.parametrize("shape", [(), (1,), (48,), (1, 48), (72, 1), (72, 48)], ids=str)
@pytest.mark.parametrize(("beta", "alpha"), [(1, 1), (1, -0.5), (3, 0), (0, 2)])
def test_c_broadcasts_and_has_a_gradient(shape: tuple[int, ...], beta: float, alpha: float) -> None:
    operands = [whole_numbers(*sizes, dtype=torch.float).requires_grad_() for sizes in (shape, (72, 40), (48, 40))]
    c, a, weight = operands
    got, expected = addmm(c, a, weight.T, beta=beta, alpha=alpha), reference(c, a, weight.T, beta, alpha)
    assert_equal(got, expected)
    of_result = whole_numbers(72, 48, dtype=torch.float)
    assert_equal(torch.autograd.grad(got, operands, of_result), torch.autograd.grad(expected, operands, of_result))


@pytest.mark.parametrize("form", [name for name in ALL_FORMS if name != "one row repeated"])
@pytest.mark.parametrize("m", [1, 136])
def test_out_may_be_c(form: str, m: int) -> None:
    c, a, b = ALL_FORMS[form](m, 72, torch.half), whole_numbers(m, 40), whole_numbers(72, 40).T
    expected = reference(c, a, b, 1, 2)
    addmm(c, a, b, alpha=2, out=c)
    assert_equal(c, expected)


def test_a_beta_of_zero_ignores_nan() -> None:
    a, b = whole_numbers(72, 40), whole_numbers(40, 48)
    c = torch.full((72, 48), torch.nan, device="cuda", dtype=torch.half)
    assert_equal(addmm(c, a, b, beta=0), product(a, b))
    assert_equal(addmm(c, a, b, beta=0, out=c), product(a, b))


def test_mistakes_are_named() -> None:
    a = whole_numbers(8, 8)
    with pytest.raises(ValueError, match=r"c is \[1, 8, 8\], which does not broadcast to the result's \[8, 8\]"):
        addmm(a[None], a, a)
    with pytest.raises(ValueError, match="each needs 2 dimensions"):
        addmm(a, a[None], a)
    with pytest.raises(TypeError, match="a is Half, but c is Float"):
        addmm(a.float(), a, a)
