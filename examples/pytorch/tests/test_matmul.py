import pytest
import torch
from gpukit_torch import matmul
from support import ALL_FORMS, DTYPES, assert_equal, peak_bytes, product, whole_numbers

Shape = tuple[int, ...]
SHAPES = [
    ((40,), (40,)),
    ((24, 40), (40,)),
    ((40,), (40, 16)),
    ((3, 2, 24, 40), (40,)),
    ((40,), (3, 2, 40, 16)),
    ((3, 2, 24, 40), (40, 16)),
    ((24, 40), (3, 2, 40, 16)),
    ((3, 2, 24, 40), (3, 2, 40, 16)),
    ((3, 1, 24, 40), (2, 40, 16)),
    ((2, 1, 4, 1, 9, 7), (3, 1, 5, 7, 11)),
    ((1, 1, 24, 40), (1, 40, 16)),
    ((0, 2, 24, 40), (1, 40, 16)),
    ((3, 24, 0), (0, 16)),
    ((0,), (0,)),
]


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES, ids=str)
def test_vectors_and_batches_broadcast(a_shape: Shape, b_shape: Shape) -> None:
    for dtype in DTYPES:
        a, b = whole_numbers(*a_shape, dtype=dtype), whole_numbers(*b_shape, dtype=dtype)
        assert_equal(matmul(a, b), product(a, b))


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES, ids=str)
def test_gradients(a_shape: Shape, b_shape: Shape) -> None:
    operands = [whole_numbers(*shape, dtype=torch.float).requires_grad_() for shape in (a_shape, b_shape)]
    expected = product(*operands)
    of_result = whole_numbers(*expected.shape, dtype=torch.float)
    got = torch.autograd.grad(matmul(*operands), operands, of_result)
    assert_equal(got, torch.autograd.grad(expected, operands, of_result))


def test_a_gradient_has_a_gradient() -> None:
    a, b = (whole_numbers(*shape, dtype=torch.float).requires_grad_() for shape in [(3, 8, 12), (12, 4)])
    second = []
    for c in (matmul(a, b), product(a, b)):
        (of_a,) = torch.autograd.grad(c.square().sum(), a, create_graph=True)
        second.append(torch.autograd.grad(of_a.sum(), (a, b)))
    assert_equal(*second)


@pytest.mark.parametrize(("m", "n", "k"), [(1, 40, 24), (40, 1, 24), (129, 67, 35)])
def test_any_strides(m: int, n: int, k: int) -> None:
    for form_of_a in ALL_FORMS.values():
        for form_of_b in ALL_FORMS.values():
            a, b = form_of_a(m, k, torch.half), form_of_b(k, n, torch.half)
            assert_equal(matmul(a, b), product(a, b))


def test_batches_may_be_permuted_or_repeated() -> None:
    heads = whole_numbers(2, 96, 4, 64).transpose(1, 2)
    repeated = whole_numbers(4, 64, 160)[..., ::2].expand(2, 4, 64, 80)
    assert_equal(matmul(heads, heads.mT), product(heads, heads.mT))
    assert_equal(matmul(heads, repeated), product(heads, repeated))


def test_an_operand_that_one_level_shares_is_not_repeated() -> None:
    rows, weights = whole_numbers(32, 2, 1, 2048), whole_numbers(2, 2048, 2048).requires_grad_()
    assert peak_bytes(lambda: matmul(rows, weights).sum().backward()) < 3 * weights.nbytes


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "complaint"),
    [
        ((), (3,), "each needs a dimension"),
        ((2, 3), (4,), r"a is \[2, 3\] and b is \[4\], but a needs as many columns as b has rows"),
        ((2, 1, 2, 3), (4, 5, 3, 5), "their batches must be equal"),
    ],
)
def test_wrong_shapes_are_named(a_shape: Shape, b_shape: Shape, complaint: str) -> None:
    with pytest.raises(ValueError, match=complaint):
        matmul(whole_numbers(*a_shape), whole_numbers(*b_shape))
