import itertools

import pytest
import torch
from gpukit_torch import grouped_mm
from support import ALL_FORMS, DTYPES, assert_equal, operand, whole_numbers

SIZES = [0, 1, 7, 0, 0, 129, 3, 300, 0]
ROWS = sum(SIZES) + 20
WHOLE = 1 << 40


def ends(sizes):
    return torch.tensor(list(itertools.accumulate(sizes)), device="cuda", dtype=torch.int32)


def in_a_loop(a, b, sizes):
    """In doubles, and with gradients."""
    a, b = a.double(), b.double()
    if a.dim() == 3:
        return in_a_loop(b.T, a.mT, sizes).T
    groups = [slice(end - size, end) for size, end in zip(sizes, itertools.accumulate(sizes), strict=True)]
    if b.dim() == 2:
        return torch.stack([a[:, group] @ b[group] for group in groups])
    rest = a.new_zeros(len(a) - sum(sizes), b.shape[2])
    return torch.cat([*(a[group] @ weights for group, weights in zip(groups, b, strict=True)), rest])


SHAPES = {
    "along M": [(ROWS, 72), (len(SIZES), 72, 136)],
    "along K": [(72, ROWS), (ROWS, 136)],
    "along N": [(len(SIZES), 136, 72), (72, ROWS)],
}


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("form", SHAPES)
@pytest.mark.parametrize("turned", list(itertools.product([False, True], repeat=2)), ids=str)
def test_every_form_and_layout_with_its_gradients(dtype, form, turned):
    factors = [whole_numbers(*shape, dtype=dtype) for shape in SHAPES[form]]
    a, b = (
        (each.mT.contiguous().mT if turn else each).requires_grad_() for each, turn in zip(factors, turned, strict=True)
    )
    torch.full((1 << 20,), torch.nan, device="cuda")  # leaves NaN in the memory that results get
    got, exact = grouped_mm(a, b, ends(SIZES)), in_a_loop(a, b, SIZES)
    assert_equal(got, exact.to(dtype))
    seed = whole_numbers(*got.shape, dtype=dtype)
    for ours, expected in zip(
        torch.autograd.grad(got, (a, b), seed), torch.autograd.grad(exact, (a, b), seed.double()), strict=True
    ):
        assert_equal(ours, expected)


@pytest.mark.parametrize("form", ALL_FORMS)
def test_any_strides_and_odd_sides(form):
    a, b = (
        ALL_FORMS[form](ROWS, 27, torch.half),
        ALL_FORMS[form](len(SIZES) * 27, 33, torch.half).unflatten(0, (-1, 27)),
    )
    offs = ends(SIZES).repeat_interleave(2)[::2]
    assert_equal(grouped_mm(a, b, offs), in_a_loop(a, b, SIZES).half())
    assert_equal(grouped_mm(a.T, a, offs), in_a_loop(a.T, a, SIZES).half())


def test_agrees_with_pytorch():
    sizes = [16, 0, 264, 40]
    a, b = whole_numbers(sum(sizes), 256, dtype=torch.bfloat16), whole_numbers(4, 512, 256, dtype=torch.bfloat16).mT
    assert_equal(grouped_mm(a, b, ends(sizes)), torch._grouped_mm(a, b, ends(sizes)))
    assert_equal(grouped_mm(a.T, a, ends(sizes)), torch._grouped_mm(a.T, a, ends(sizes)))
    assert_equal(grouped_mm(a.view(4, -1, 256), b), torch._grouped_mm(a.view(4, -1, 256), b))


@pytest.mark.parametrize(("rows", "k", "sizes"), [(0, 8, [0, 0]), (5, 0, [2, 3]), (5, 8, [0, 0]), (5, 8, [])])
def test_empty_sides_and_no_groups(rows, k, sizes):
    a, b = whole_numbers(rows, k), whole_numbers(len(sizes), k, 8)
    assert_equal(grouped_mm(a, b, ends(sizes)), a.new_zeros(rows, 8))
    assert_equal(grouped_mm(a.T, a, ends(sizes)), a.new_zeros(len(sizes), k, k))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_indices_choose_the_nearest_row(dtype):
    tokens, weights = whole_numbers(50, 72, dtype=dtype), whole_numbers(len(SIZES), 136, 72, dtype=dtype).mT
    indices = torch.randint(-3, 53, (ROWS,), device="cuda", dtype=torch.int32)
    for b in (weights, weights.contiguous()):
        expected = in_a_loop(tokens[indices.clamp(0, 49)], b, SIZES).to(dtype)
        assert_equal(grouped_mm(tokens, b, ends(SIZES), indices=indices), expected)


def test_gradients_reach_gathered_rows():
    tokens, b = (
        whole_numbers(50, 72, dtype=torch.float).requires_grad_(),
        whole_numbers(len(SIZES), 72, 8, dtype=torch.float),
    )
    indices = torch.randint(50, (ROWS,), device="cuda", dtype=torch.int32)
    ours = torch.autograd.grad(grouped_mm(tokens, b, ends(SIZES), indices=indices).sum(), tokens)
    assert_equal(ours[0], torch.autograd.grad(in_a_loop(tokens[indices], b, SIZES).sum(), tokens)[0])


@pytest.mark.parametrize("blocks", [[(1, 128), (128, 128)], [(1, WHOLE), (WHOLE, 1)], [(WHOLE, WHOLE)] * 2], ids=str)
def test_fp8_with_scales(blocks):
    offs, e4m3 = ends(SIZES), torch.float8_e4m3fn
    a, scale_a, exact_a = operand(ROWS, 272, blocks[0], e4m3)
    b, scale_b, exact_b = (
        torch.stack(each) for each in zip(*(operand(272, 200, blocks[1], e4m3) for _ in SIZES), strict=True)
    )
    expected = in_a_loop(exact_a, exact_b, SIZES).bfloat16()
    assert_equal(grouped_mm(a, b, offs, scale_a=scale_a, scale_b=scale_b), expected)
    assert_equal(grouped_mm(b.mT, a.T, offs, scale_a=scale_b.mT, scale_b=scale_a.T), expected.T)
    a, scale_a, exact_a = operand(40, ROWS, blocks[0], e4m3)
    b, scale_b, exact_b = operand(ROWS, 200, blocks[1], e4m3)
    assert_equal(
        grouped_mm(a, b, offs, scale_a=scale_a, scale_b=scale_b), in_a_loop(exact_a, exact_b, SIZES).bfloat16()
    )


def test_a_graph_replays_with_other_sizes_and_torch_compile_has_gradients():
    a, b, offs = whole_numbers(ROWS, 72), whole_numbers(len(SIZES), 72, 136), ends(SIZES)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = grouped_mm(a, b, offs)
    for sizes in (SIZES[::-1], [2] * len(SIZES), SIZES):
        offs.copy_(ends(sizes))
        graph.replay()
        assert_equal(replayed, in_a_loop(a, b, sizes).half())
    b.requires_grad_()
    compiled = torch.compile(grouped_mm, fullgraph=True, backend="aot_eager")(a, b, offs)
    assert_equal(torch.autograd.grad(compiled.sum(), b)[0], torch.autograd.grad(in_a_loop(a, b, SIZES).sum(), b)[0])


def test_mistakes_are_named():
    a, b, offs = whole_numbers(6, 8), whole_numbers(2, 8, 8), ends([2, 4])
    with pytest.raises(ValueError, match="offs is missing"):
        grouped_mm(a, b)
    with pytest.raises(TypeError, match="offs is Long, not Int"):
        grouped_mm(a, b, offs.long())
    with pytest.raises(ValueError, match="offs is on cpu"):
        grouped_mm(a, b, offs.cpu())
    with pytest.raises(ValueError, match="each group needs one matrix and one end"):
        grouped_mm(a, b, offs[:1])
    with pytest.raises(ValueError, match="one needs 2 dimensions"):
        grouped_mm(b, b, offs)
    with pytest.raises(ValueError, match="come together"):
        grouped_mm(a, b, offs, scale_a=a.float())
    with pytest.raises(RuntimeError, match="4096"):
        grouped_mm(a.T, a, ends([0] * 4097))
