"""What linear, matmul, addmm and swiglu have in common: out=, PyTorch's settings, graphs and torch.compile."""

from collections.abc import Callable

import gpukit_torch
import pytest
import torch
from support import ALL_FORMS, assert_equal, assert_near, tf32, whole_numbers
from torch.autograd import forward_ad
from torch.nn import functional

# Each takes three square matrices.
Call = Callable[..., torch.Tensor]
CALLS: dict[str, Call] = {
    "linear": lambda x, y, z, **out: gpukit_torch.linear(x, y, z[0], activation="relu", **out),
    "matmul": lambda x, y, z, **out: gpukit_torch.matmul(x, y, **out),
    "addmm": lambda x, y, z, **out: gpukit_torch.addmm(z, x, y, beta=2, **out),
    "swiglu": gpukit_torch.swiglu,
}
NAMESAKES: dict[str, Call] = {
    "linear": lambda x, y, z: functional.linear(x, y, z[0]).relu(),
    "matmul": lambda x, y, z: x @ y,
    "addmm": lambda x, y, z: torch.addmm(z, x, y, beta=2),
    "swiglu": lambda x, y, z: functional.silu(x @ y.T) * (x @ z.T),
}
SIDE = 136

pytestmark = pytest.mark.parametrize("name", CALLS)


def squares(dtype: torch.dtype = torch.half, side: int = SIDE) -> list[torch.Tensor]:
    return [whole_numbers(side, side, dtype=dtype) / 4 for _ in range(3)]


def reference(name: str, inputs: list[torch.Tensor]) -> torch.Tensor:
    return NAMESAKES[name](*(tensor.double() for tensor in inputs))


def test_out_may_have_any_strides(name: str) -> None:
    inputs = squares()
    for form in ALL_FORMS.keys() - {"one row repeated"}:
        out = ALL_FORMS[form](SIDE, SIDE, torch.half)
        assert CALLS[name](*inputs, out=out) is out
        assert_near(out, reference(name, inputs))


def test_nothing_around_out_is_written(name: str) -> None:
    frame = torch.zeros(SIDE + 2, SIDE + 2, device="cuda", dtype=torch.half)
    for out in (frame[1:-1, 1:-1], frame[1:-1, 1:-1].T):
        CALLS[name](*squares(), out=out).zero_()
        assert not frame.any()


@pytest.mark.parametrize("shift", [0, 8])
def test_out_may_overlap_any_input(name: str, shift: int) -> None:
    for index in range(3):
        inputs, memory = squares(), whole_numbers(SIDE, SIDE + shift) / 4
        inputs[index] = memory[:, shift:]
        expected = reference(name, inputs)
        assert_near(CALLS[name](*inputs, out=memory[:, :SIDE]), expected)


def test_an_empty_out_is_resized(name: str) -> None:
    inputs = squares()
    assert_near(CALLS[name](*inputs, out=whole_numbers(0)), reference(name, inputs))


def test_a_wrong_out_is_named(name: str) -> None:
    inputs, out = squares(side=8), whole_numbers(8, 8)
    with pytest.raises(ValueError, match=rf"{name}: out is \[4, 8\], but the result is \[8, 8\]"):
        CALLS[name](*inputs, out=out[:4])
    with pytest.raises(TypeError, match="is Half, but out is Float"):
        CALLS[name](*inputs, out=out.float())
    with pytest.raises(ValueError, match="out is on cpu, not on a CUDA device"):
        CALLS[name](*inputs, out=out.cpu())
    for overlapping in (out[0].expand(8, 8), out.flatten().unfold(0, 8, 4)[:8]):
        with pytest.raises(ValueError, match="so its elements may share memory"):
            CALLS[name](*inputs, out=overlapping)


def test_out_refuses_gradients(name: str) -> None:
    for index in (0, 1, 3):
        tensors = [*squares(), whole_numbers(SIDE, SIDE)]
        tensors[index].requires_grad_()
        *inputs, out = tensors
        with pytest.raises(RuntimeError, match=r"out=\.\.\. arguments don't support automatic differentiation"):
            CALLS[name](*inputs, out=out)
        with torch.no_grad():
            assert_near(CALLS[name](*inputs, out=out), reference(name, inputs))


@pytest.mark.parametrize("inference", [False, True])
def test_autograd_notices_a_write_to_out(name: str, inference: bool) -> None:
    out = whole_numbers(SIDE, SIDE)
    loss = (out * whole_numbers(SIDE).requires_grad_()).sum()
    with torch.inference_mode(inference):
        CALLS[name](*squares(), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_tangent_is_refused_and_not_dropped(name: str) -> None:
    x, y, z = squares()
    with forward_ad.dual_level(), pytest.raises(RuntimeError, match="jvp is not implemented"):
        CALLS[name](forward_ad.make_dual(x, z), y, z)


def test_floats_follow_torchs_tf32_setting(name: str) -> None:
    ones, identity = torch.ones(2048, 2048, device="cuda"), torch.eye(2048, device="cuda")
    if "hopper" not in gpukit_torch.plan_gemm(ones, identity, allow_tf32=True):
        pytest.skip("needs a card on which the planner takes TF32 when it may")
    for allowed in (False, True):
        with tf32(allowed):
            got = CALLS[name](ones + 2**-15, identity, identity)
            assert torch.equal(got, CALLS[name](ones, identity, identity)) == allowed


def test_autocast_casts_the_inputs(name: str) -> None:
    x, y, z = squares(torch.float)
    with torch.autocast("cuda", dtype=torch.bfloat16):
        got = CALLS[name](x.bfloat16(), y.requires_grad_(), z)
    assert got.dtype == torch.bfloat16
    assert_near(got, reference(name, [x, y, z]))
    got.sum().backward()
    assert y.grad.dtype == torch.float


@pytest.mark.parametrize("side", [SIDE, 1001])
def test_a_graph_replays_on_new_values(name: str, side: int) -> None:
    inputs, out = squares(side=side), whole_numbers(side, 2 * side)[:, ::2]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = CALLS[name](*inputs)
        CALLS[name](*inputs, out=out)
    for _ in range(2):
        inputs[0].copy_(whole_numbers(side, side) / 16)
        graph.replay()
        assert_near(got, reference(name, inputs))
        assert_near(out, reference(name, inputs))


def test_the_operators_keep_the_rules_of_torch_compile(name: str) -> None:
    x, y, z = (tensor.requires_grad_() for tensor in squares(torch.float, side=8))
    batch = whole_numbers(2, 3, 8, 8, dtype=torch.float).requires_grad_()
    arguments = {
        "linear": (batch, y, z, "gelu"),
        "matmul": (batch, y),
        "addmm": (z, x, y, 2.0, 0.5),
        "swiglu": (batch, y, z),
    }[name]
    operator = getattr(torch.ops.gpukit, name).default
    torch.library.opcheck(operator, arguments)
    constants = [argument.detach() if torch.is_tensor(argument) else argument for argument in arguments]
    torch.library.opcheck(getattr(torch.ops.gpukit, f"{name}_out").default, (operator(*constants), *constants))


def test_torch_compile_makes_one_graph(name: str) -> None:
    def twice(x: torch.Tensor, y: torch.Tensor, z: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
        CALLS[name](x, y, z, out=out)
        return CALLS[name](x, y, z)

    inputs, out = squares(), whole_numbers(SIDE, SIDE)
    got = torch.compile(twice, backend="aot_eager", fullgraph=True)(*inputs, out)
    assert_near(got, reference(name, inputs))
    assert_equal(out, got)


def test_a_subclass_sees_the_call(name: str) -> None:
    class Marked(torch.Tensor):
        pass

    x, y, z = squares()
    got = CALLS[name](x, y.as_subclass(Marked), z)
    assert type(got) is Marked
    assert_equal(got.as_subclass(torch.Tensor), CALLS[name](x, y, z))
