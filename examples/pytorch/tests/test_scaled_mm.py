import pytest
import torch
from gpukit_torch import quantize, scaled_mm
from support import ALL_FORMS, DTYPES, assert_equal, operand, spread, whole_numbers

E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2
WHOLE = 1 << 40
KINDS = {
    "tensor": [(WHOLE, WHOLE), (WHOLE, WHOLE)],
    "row": [(1, WHOLE), (WHOLE, 1)],
    "block": [(1, 128), (128, 128)],
    "both sides": [(1, 128), (128, 1)],
    "wide": [(128, WHOLE), (WHOLE, 128)],
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("types", [(E4M3, E4M3), (E5M2, E4M3), (E4M3, E5M2), (E5M2, E5M2), (torch.int8,) * 2], ids=str)
def test_every_type_and_kind_of_scale(kind, types):
    for m, n, k in [(130, 200, 300), (1, 1, 5), (512, 1024, 1024), (0, 8, 8), (8, 8, 0)]:
        a, scale_a, exact_a = operand(m, k, KINDS[kind][0], types[0])
        b, scale_b, exact_b = operand(k, n, KINDS[kind][1], types[1])
        for dtype in DTYPES:
            assert_equal(scaled_mm(a, b, scale_a, scale_b, out_dtype=dtype), (exact_a @ exact_b).to(dtype))
            for bias in (whole_numbers(n, dtype=dtype), whole_numbers(1, 2 * n, dtype=torch.bfloat16)[:, ::2]):
                got = scaled_mm(a, b.T.contiguous().T, scale_a, scale_b, bias=bias, out_dtype=dtype)
                assert_equal(got, (exact_a @ exact_b + bias).to(dtype))


def test_scales_of_any_strides():
    a, _, _ = operand(40, 384, (1, 128), E4M3)
    b, scale_b, exact_b = operand(384, 300, (128, 128), E4M3)
    for form in ALL_FORMS.values():
        scale_a = form(40, 3, torch.float)
        expected = (a.double() * spread(scale_a, a.shape, (1, 128))) @ exact_b
        assert_equal(scaled_mm(a, b, scale_a, scale_b), expected.bfloat16())


@pytest.mark.parametrize("use_fast_accum", [False, True])
def test_as_accurate_as_pytorch(use_fast_accum):
    a, b = torch.rand(2, 2048, 4096, device="cuda").to(E4M3)
    one = torch.ones((), device="cuda")
    exact = a.double() @ b.T.double()
    ours = scaled_mm(a, b.T, one, one, out_dtype=torch.half, use_fast_accum=use_fast_accum)
    theirs = torch._scaled_mm(a, b.T, one, one, out_dtype=torch.half, use_fast_accum=use_fast_accum)
    assert (ours - exact).abs().mean() <= 1.05 * (theirs - exact).abs().mean()


@pytest.mark.parametrize("dtype", [E4M3, E5M2, torch.int8], ids=str)
@pytest.mark.parametrize("block", [(1, 128), (128, 1), (128, 128), (1, WHOLE), (WHOLE, WHOLE), (5, 33)], ids=str)
def test_quantize_has_the_bits_of_pytorch(dtype, block):
    greatest = torch.tensor(127.0 if dtype == torch.int8 else torch.finfo(dtype).max, device="cuda")
    for wide in DTYPES:
        whole = torch.randn(300, 520, device="cuda").to(wide)
        for x in (whole, whole.T, whole[1:, ::2]):
            values, scales = quantize(x, block, dtype)
            sides = [min(each, side) for each, side in zip(block, x.shape, strict=True)]
            maxima = torch.nn.functional.max_pool2d(x.float().abs()[None], sides, ceil_mode=True)[0]
            assert_equal(scales, maxima / greatest)
            quotients = x.float() / spread(scales, x.shape, block)
            expected = (quotients.round() if dtype == torch.int8 else quotients).to(dtype)
            assert_equal(values.view(torch.uint8), expected.view(torch.uint8))


def layer(x, weight, weight_scales):
    values, scales = quantize(x, (1, 128))
    return scaled_mm(values, weight.T, scales, weight_scales.T)


def test_under_a_graph_and_torch_compile():
    x, wide = torch.randn(2, 256, 512, device="cuda", dtype=torch.bfloat16)
    weights = quantize(wide, (128, 128))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = layer(x, *weights)
    x.normal_()
    graph.replay()
    assert_equal(replayed, layer(x, *weights))
    assert_equal(torch.compile(layer, fullgraph=True, backend="aot_eager")(x, *weights), replayed)
    assert (replayed - x @ wide.T).norm() < 0.05 * replayed.norm()


def test_mistakes_are_named():
    a, scale_a, _ = operand(6, 300, (1, 128), E4M3)
    with pytest.raises(ValueError, match=r"a is \[6, 300\] and scale_a is \[6, 2\], but scales need"):
        scaled_mm(a, a.T, scale_a[:, :2], scale_a.T)
    with pytest.raises(TypeError, match="scale_b is Half, not Float"):
        scaled_mm(a, a.T, scale_a, scale_a.T.half())
    with pytest.raises(TypeError, match="b is Half"):
        scaled_mm(a, a.T.half(), scale_a, scale_a.T)
    with pytest.raises(ValueError, match="scale_a is on cpu"):
        scaled_mm(a, a.T, scale_a.cpu(), scale_a.T)
    with pytest.raises(ValueError, match="one element for each column"):
        scaled_mm(a, a.T, scale_a, scale_a.T, bias=whole_numbers(5))
    with pytest.raises(ValueError, match="not two positive sides"):
        quantize(scale_a, (0, 128))
