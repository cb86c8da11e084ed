import copy
import pickle
from collections.abc import Callable

import pytest
import torch
from gpukit_torch import accelerate
from support import ALL_FORMS, DTYPES, assert_equal, gpukit_calls, whole_numbers
from torch import nn
from torch.autograd import forward_ad
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.utils.checkpoint import checkpoint


def count_products(work: Callable[..., object], *arguments: object) -> int:
    """How many of them run on gpukit."""
    return sum(name in {"linear", "matmul"} for name in gpukit_calls(work, *arguments))


def with_whole_numbers(model: nn.Module, dtype: torch.dtype = torch.float) -> nn.Module:
    for weight in model.to("cuda", dtype).parameters():
        weight.data = whole_numbers(*weight.shape, dtype=dtype)
    return model


def models(dtype: torch.dtype = torch.float) -> tuple[nn.Module, nn.Module]:
    """PyTorch's and gpukit's. Their sums are whole numbers, so the order of summing changes nothing."""
    layers = nn.Linear(40, 72), nn.ReLU(), nn.Sequential(nn.Linear(72, 19, bias=False))
    theirs = with_whole_numbers(nn.Sequential(*layers), dtype)
    return theirs, accelerate(copy.deepcopy(theirs))


def outcome(model: nn.Module, x: torch.Tensor, run: Callable[..., torch.Tensor] | None = None) -> list[torch.Tensor]:
    """The result and all gradients."""
    x = x.detach().requires_grad_()
    y = (run or model)(x)
    return [y, *torch.autograd.grad(y.sum(), [x, *model.parameters()])]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("leading", [(), (1,), (24,), (3, 1), (2, 3, 5), (0,)], ids=str)
def test_inference_and_training_run_on_gpukit(leading: tuple[int, ...], dtype: torch.dtype) -> None:
    theirs, ours = models(dtype)
    x = whole_numbers(*leading, 40, dtype=dtype)
    assert_equal(outcome(ours, x), outcome(theirs, x))
    assert count_products(outcome, ours, x) == 6
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert_equal(ours(x), theirs(x))


def test_the_model_is_the_same_object_with_the_same_state() -> None:
    model = models()[0]
    state, weights, text = model.state_dict(), list(model.parameters()), repr(model)
    outputs = []
    model[0].register_forward_hook(lambda _layer, _inputs, output: outputs.append(output))
    assert accelerate(accelerate(model)) is model
    assert list(model.state_dict()) == list(state)
    assert all(now is earlier for now, earlier in zip(model.parameters(), weights, strict=True))
    assert repr(model) == text
    assert count_products(model, whole_numbers(4, 40, dtype=torch.float)) == 2
    assert len(outputs) == 1


def test_a_model_may_move_to_the_gpu_later() -> None:
    layer, x = accelerate(nn.Linear(8, 4)), torch.ones(2, 8)
    assert count_products(layer, x) == 0
    assert count_products(layer.cuda(), x.cuda()) == 1
    with torch.device("cuda"):
        assert count_products(layer, x.cuda()) == 1


def test_any_views() -> None:
    layer = accelerate(nn.Linear(40, 72))
    layer.bias = nn.Parameter(whole_numbers(144)[::2])
    for x in [
        whole_numbers(3, 4, 40, 5).permute(1, 3, 0, 2),
        whole_numbers(40).expand(2, 7, 40),
        whole_numbers(400).unfold(0, 40, 3),
        whole_numbers(9, 40)._neg_view(),
        *(form(24, 40, torch.half) for form in ALL_FORMS.values()),
    ]:
        for form in ALL_FORMS.values():
            layer.weight = nn.Parameter(form(72, 40, torch.half))
            assert_equal(outcome(layer, x), outcome(layer, x, lambda x: nn.Linear.forward(layer, x)))
            assert count_products(layer, x) == 1


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16], ids=str)
def test_autocast(dtype: torch.dtype) -> None:
    theirs, ours = models()
    x = whole_numbers(24, 40, dtype=torch.float)
    with torch.autocast("cuda", dtype):
        assert count_products(ours, x.half()) == 2
        assert_equal(outcome(ours, x), outcome(theirs, x))


def test_second_derivatives_and_checkpoints() -> None:
    x = whole_numbers(6, 40, dtype=torch.float).requires_grad_()

    def of_penalty(model: nn.Module) -> torch.Tensor:
        (slope,) = torch.autograd.grad(checkpoint(model, x, use_reentrant=False).sum(), x, create_graph=True)
        return torch.autograd.grad(slope.abs().sum(), model[0].weight)[0]

    assert_equal(*map(of_penalty, models()))


def test_a_graph_replays_a_training_step() -> None:
    theirs, ours = models(torch.bfloat16)
    x = whole_numbers(24, 40, dtype=torch.bfloat16)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = outcome(ours, x)
    for _ in range(2):
        x.copy_(whole_numbers(24, 40))
        graph.replay()
        assert_equal(got, outcome(theirs, x))


@pytest.mark.parametrize("autocast", [False, True])
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_torch_compile_gets_gpukits_operator(mode: Callable[[], torch.no_grad], autocast: bool) -> None:
    from torch._dynamo.backends.common import aot_autograd

    targets = []

    def record(graph: torch.fx.GraphModule, _inputs: object) -> Callable[..., object]:
        targets.extend(node.target for node in graph.graph.nodes)
        return graph

    torch.compiler.reset()
    theirs, ours = models()
    compiled = torch.compile(ours, backend=aot_autograd(fw_compiler=record), fullgraph=True, dynamic=True)
    with mode(), torch.autocast("cuda", torch.bfloat16, enabled=autocast):
        for rows in (5, 9):
            x = whole_numbers(3, rows, 40, dtype=torch.float)
            assert_equal(compiled(x), theirs(x))
    assert targets.count(torch.ops.gpukit.linear.default) == 2


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_inductor_trains(mode: str) -> None:
    torch.compiler.reset()
    theirs, ours = models()
    compiled = torch.compile(ours, mode=mode, fullgraph=True)
    for _ in range(3):
        x = whole_numbers(3, 8, 40, dtype=torch.float)
        assert_equal(outcome(ours, x, compiled), outcome(theirs, x))


class Marked(torch.Tensor):
    pass


def with_tangent(layer: nn.Module, x: torch.Tensor) -> torch.Tensor:
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(layer(forward_ad.make_dual(x, x))).tangent


FOR_PYTORCH: dict[str, Callable[[nn.Module, torch.Tensor], torch.Tensor]] = {
    "cpu": lambda layer, x: layer.cpu()(x.cpu()),
    "double": lambda layer, x: layer.double()(x.double()),
    "sparse": lambda layer, x: layer(x.to_sparse()),
    "nested": lambda layer, x: layer(torch.nested.nested_tensor([x, x[:2]])).unbind()[1],
    "jagged": lambda layer, x: layer(torch.nested.nested_tensor([x, x[:2]], layout=torch.jagged)).values(),
    "subclass": lambda layer, x: layer(x.as_subclass(Marked)),
    "tangent": with_tangent,
    "vmap": lambda layer, x: torch.func.vmap(layer)(x),
    "grad": lambda layer, x: torch.func.grad(lambda x: layer(x).sum())(x),
    "fx": lambda layer, x: torch.fx.symbolic_trace(layer)(x),
    "script": lambda layer, x: torch.jit.script(layer)(x),
}


@pytest.mark.parametrize("case", FOR_PYTORCH)
def test_what_gpukit_cannot_run_goes_to_pytorch(case: str) -> None:
    theirs, ours = (model[0] for model in models())
    x = whole_numbers(6, 40, dtype=torch.float)
    assert_equal(FOR_PYTORCH[case](ours, x), FOR_PYTORCH[case](theirs, x))


def test_mistakes_get_pytorchs_errors() -> None:
    theirs, ours = models(torch.half)
    for x in (whole_numbers(4, 41), whole_numbers(4, 40).float(), whole_numbers(4, 40).cpu(), whole_numbers(1)[0]):
        with pytest.raises(RuntimeError) as expected:
            theirs(x)
        with pytest.raises(RuntimeError) as got:
            ours(x)
        assert str(got.value) == str(expected.value)
    with pytest.raises(TypeError, match=r"model is a list, not a torch\.nn\.Module"):
        accelerate([ours])


class Doubled(nn.Linear):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return 2 * super().forward(x)


@pytest.mark.parametrize(("kind", "factor"), [(nn.Linear, 1), (Doubled, 2)])
def test_subclasses_copies_and_pickles(kind: type[nn.Linear], factor: int) -> None:
    layer, x = accelerate(with_whole_numbers(kind(40, 8))), whole_numbers(4, 40, dtype=torch.float)
    for each in (layer, copy.deepcopy(layer), pickle.loads(pickle.dumps(layer))):
        assert isinstance(each, kind)
        assert count_products(each, x) == 1
        assert_equal(each(x), factor * functional.linear(x, layer.weight, layer.bias))


def test_parametrized_and_lazy_layers() -> None:
    layer, x = with_whole_numbers(nn.Linear(40, 8)), whole_numbers(4, 40, dtype=torch.float)
    expected = functional.linear(x, layer.weight.relu(), layer.bias)
    accelerate(parametrize.register_parametrization(layer, "weight", nn.ReLU()))
    assert count_products(layer, x) == 1
    assert_equal(layer(x), expected)
    assert count_products(parametrize.remove_parametrizations(layer, "weight"), x) == 1

    lazy = accelerate(nn.LazyLinear(8, device="cuda"))
    lazy(x)
    assert count_products(lazy, x) == 1
