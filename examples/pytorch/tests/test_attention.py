import gpukit_torch
import pytest
import torch
from support import assert_equal


def normal(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(shape, device="cuda").to(dtype)


def check(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, is_causal: bool = False, scale: float | None = None
) -> None:
    shared = q.shape[1] // k.shape[1]
    scores = q.double() @ k.double().repeat_interleave(shared, 1).mT * (q.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        scores.masked_fill_(torch.ones_like(scores, dtype=torch.bool).triu(1), -torch.inf)
    expected = scores.softmax(-1) @ v.double().repeat_interleave(shared, 1)
    got = gpukit_torch.attention(q, k, v, is_causal=is_causal, scale=scale)
    assert got.dtype == q.dtype
    tolerance = 2 * torch.finfo(q.dtype).eps
    torch.testing.assert_close(got.double(), expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16], ids=str)
@pytest.mark.parametrize("depth", [64, 128])
@pytest.mark.parametrize("is_causal", [False, True])
@pytest.mark.parametrize(("queries", "keys"), [(1, 1), (1, 777), (130, 65), (1024, 1024), (1501, 2003)])
def test_attention_is_right(dtype: torch.dtype, depth: int, is_causal: bool, queries: int, keys: int) -> None:
    k, v = normal(2, 3, 4, keys, depth, dtype=dtype)
    check(normal(3, 12, queries, depth, dtype=dtype), k, v, is_causal)


def test_views_of_any_strides() -> None:
    q, k, v = normal(2, 300, 3, 4, 64).permute(2, 0, 3, 1, 4)
    check(q, k, v, is_causal=True)
    check(q, k[:, :1], v[:, :1])
    check(q, k[:1].expand(2, -1, -1, -1), normal(2, 4, 300, 65)[..., 1:])
    check(q, normal(2, 4, 64, 300).mT, normal(2, 4, 300, 128)[..., ::2])


@pytest.mark.parametrize("scale", [0.5, 1e-9, 0.0, -0.25])
def test_any_scale(scale: float) -> None:
    q, k, v = normal(3, 1, 2, 200, 128)
    check(q, k, v, is_causal=True, scale=scale)


def test_empty_tensors() -> None:
    q = normal(2, 2, 5, 64)
    assert_equal(gpukit_torch.attention(q, q[:, :, :0], q[:, :, :0]), torch.zeros_like(q))
    assert gpukit_torch.attention(q[:, :, :0], q, q).shape == (2, 2, 0, 64)
    assert gpukit_torch.attention(q[:0], q[:0], q[:0]).shape == (0, 2, 5, 64)


def test_a_graph_replays_on_new_values() -> None:
    q, k, v = normal(3, 4, 16, 1000, 128)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = gpukit_torch.attention(q, k, v, is_causal=True)
    for _ in range(3):
        q.normal_()
        graph.replay()
        assert_equal(out, gpukit_torch.attention(q, k, v, is_causal=True))


def test_the_rules_of_torch_compile_and_no_gradient() -> None:
    q, k, v = normal(3, 1, 2, 70, 64)
    torch.library.opcheck(torch.ops.gpukit.attention.default, (q, k, v, True, None))
    with pytest.raises(RuntimeError, match="not implemented"):
        gpukit_torch.attention(q.clone().requires_grad_(), k, v).sum().backward()


def test_mistakes_are_named() -> None:
    q = normal(1, 4, 8, 64)
    with pytest.raises(ValueError, match="k is on cpu"):
        gpukit_torch.attention(q, q.cpu(), q)
    with pytest.raises(TypeError, match="q is Float, not Half or BFloat16"):
        gpukit_torch.attention(q.float(), q.float(), q.float())
    with pytest.raises(ValueError, match="the depth must be 64 or 128"):
        gpukit_torch.attention(q[..., :32], q[..., :32], q[..., :32])
    with pytest.raises(ValueError, match="number of heads must divide"):
        gpukit_torch.attention(q, q[:, :3], q[:, :3])
