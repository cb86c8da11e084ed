import pytest
import torch
from gpukit_torch import gemm, plan_gemm
from support import DTYPES, FORMS, assert_equal, peak_bytes, product, tf32, whole_numbers

SHAPES = [(1, 1, 1), (1, 40, 24), (40, 1, 24), (24, 40, 1), (129, 67, 35), (0, 8, 8), (8, 0, 8), (8, 8, 0)]
LARGE_SHAPES = [(1024, 768, 512), (1001, 999, 1003), (64, 64, 32768)]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("m", "n", "k"), SHAPES + LARGE_SHAPES)
def test_every_form_of_view(dtype: torch.dtype, m: int, n: int, k: int) -> None:
    for form_of_a in FORMS.values():
        for form_of_b in FORMS.values():
            a, b = form_of_a(m, k, dtype), form_of_b(k, n, dtype)
            assert_equal(gemm(a, b), product(a, b))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_normal_values_agree_with_torch(dtype: torch.dtype) -> None:
    a, b = torch.randn(2, 2048, 2048, device="cuda", dtype=dtype)
    tolerance = max(2 * torch.finfo(dtype).eps, 5e-5)
    torch.testing.assert_close(gemm(a, b), a @ b, rtol=tolerance, atol=tolerance * 2048**0.5)


@pytest.mark.parametrize(
    ("a_batch", "b_batch"), [((3,), (3,)), ((3,), ()), ((), (3,)), ((1,), (3,)), ((3,), (1,)), ((0,), ()), ((0,), (0,))]
)
def test_batches_broadcast(a_batch: tuple[int, ...], b_batch: tuple[int, ...]) -> None:
    a, b = whole_numbers(*a_batch, 72, 40), whole_numbers(*b_batch, 56, 40).mT
    assert_equal(gemm(a, b), product(a, b))


def test_batches_may_interleave_or_repeat() -> None:
    heads = whole_numbers(96, 4, 64).transpose(0, 1)
    repeated = whole_numbers(64, 80).expand(4, 64, 80)
    assert_equal(gemm(heads, heads.mT), product(heads, heads.mT))
    assert_equal(gemm(heads, repeated), product(heads, repeated))


def test_a_vector_may_have_any_stride() -> None:
    a, b = whole_numbers(1, 96)[:, ::3], whole_numbers(32, 7)[:, 2:3]
    assert_equal(gemm(a, b), product(a, b))


def test_floats_are_rounded_only_on_request() -> None:
    a = torch.full((2048, 2048), 1 + 2**-20, device="cuda")
    identity = torch.eye(2048, device="cuda")
    assert_equal(gemm(a, identity), a)
    if "hopper" in plan_gemm(a, identity, allow_tf32=True):
        assert_equal(gemm(a, identity, allow_tf32=True), torch.ones_like(a))


def test_torchs_settings_are_ignored() -> None:
    a = torch.full((1024, 1024), 1 + 2**-20, device="cuda")
    identity = torch.eye(1024, device="cuda", requires_grad=True)
    with tf32(allowed=True), torch.autocast("cuda"):
        c = gemm(a, identity)
        c.backward(identity.detach())
    assert_equal((c, identity.grad), (a, a))


def test_an_h100_gets_its_kernel_or_the_reason_why_not() -> None:
    if torch.cuda.get_device_capability() != (9, 0):
        pytest.skip("needs an H100")
    a = whole_numbers(2048, 2048)
    plan = plan_gemm(a, a)
    assert plan.startswith("hopper wgmma") != ("sm_90a" in plan)


@pytest.mark.parametrize("m", [1, 24])
@pytest.mark.parametrize(
    ("a_batch", "b_batch"),
    [((), ()), ((3,), ()), ((), (3,)), ((3,), (3,)), ((1,), (3,)), ((3,), (1,)), ((1,), ()), ((0,), ()), ((1,), (0,))],
)
def test_gradients(m: int, a_batch: tuple[int, ...], b_batch: tuple[int, ...]) -> None:
    shapes = [(*a_batch, m, 40), (*b_batch, 40, 16)]
    operands = [whole_numbers(*shape, dtype=torch.float).requires_grad_() for shape in shapes]
    for loss in (torch.sum, lambda c: c.square().sum()):
        got = torch.autograd.grad(loss(gemm(*operands)), operands)
        assert_equal(got, torch.autograd.grad(loss(product(*operands)), operands))


@pytest.mark.parametrize("shares_b", [True, False])
def test_a_shared_weight_gets_one_gradient_for_the_whole_batch(shares_b: bool) -> None:
    weight, vectors = whole_numbers(2048, 2048).requires_grad_(), whole_numbers(64, 1, 2048)
    loss = (gemm(vectors, weight) if shares_b else gemm(weight, vectors.mT)).sum()
    assert peak_bytes(loss.backward) < 3 * weight.nbytes


def test_a_batch_that_shares_a_weight_is_one_product() -> None:
    weight, rows = whole_numbers(2048, 2048), whole_numbers(64, 2, 2048)
    assert plan_gemm(rows, weight) == plan_gemm(rows.flatten(0, 1), weight)
    for batch in (rows, rows[:, :1], rows.transpose(0, 1), rows[::2]):
        assert_equal(gemm(batch, weight), product(batch, weight))
        assert_equal(gemm(weight, batch.mT), product(weight, batch.mT))


def test_the_operator_keeps_the_rules_of_torch_compile() -> None:
    a, b = (whole_numbers(*shape, dtype=torch.float).requires_grad_() for shape in [(3, 24, 40), (40, 16)])
    torch.library.opcheck(torch.ops.gpukit.gemm.default, (a, b, False))


def test_a_tensor_on_the_wrong_device_is_named() -> None:
    a = whole_numbers(8, 8)
    with pytest.raises(ValueError, match="b is on cpu, not on a CUDA device"):
        gemm(a, a.cpu())
    with pytest.raises(ValueError, match="a is on cpu, not on a CUDA device"):
        gemm(a.cpu(), a.cpu())


def test_wrong_dtypes_are_named() -> None:
    a = whole_numbers(8, 8)
    with pytest.raises(TypeError, match="a is Half, but b is Float"):
        gemm(a, a.float())
    with pytest.raises(TypeError, match="a and b are Long, not Half, BFloat16 or Float"):
        gemm(a.long(), a.long())


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "complaint"),
    [
        ((2, 3), (4, 5), r"a is \[2, 3\] and b is \[4, 5\], but a needs as many columns as b has rows"),
        ((3,), (3, 5), "each needs 2 or 3 dimensions"),
        ((2, 3), (1, 1, 3, 5), "each needs 2 or 3 dimensions"),
        ((2, 2, 3), (4, 3, 5), "their batches must be equal"),
    ],
)
def test_wrong_shapes_are_named(a_shape: tuple[int, ...], b_shape: tuple[int, ...], complaint: str) -> None:
    with pytest.raises(ValueError, match=complaint):
        gemm(whole_numbers(*a_shape), whole_numbers(*b_shape))


def test_strides_that_are_no_matrix_are_named() -> None:
    a = whole_numbers(8, 8)
    with pytest.raises(ValueError, match=r"b has the shape \[8, 4\] and the strides \[8, 2\].*b\.contiguous\(\)"):
        gemm(a, a[:, ::2])
    with pytest.raises(ValueError, match=r"a has the shape \[8, 8\] and the strides \[0, 1\]"):
        gemm(a[0].expand(8, 8), a)
    with pytest.raises(ValueError, match="a is Sparse, not dense"):
        gemm(a.to_sparse(), a)
