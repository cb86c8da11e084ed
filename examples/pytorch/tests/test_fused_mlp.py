import copy
import pickle

import pytest
import torch
from gpukit_torch import accelerate
from support import DTYPES, assert_equal, assert_near, gpukit_calls
from torch import nn
from torch.nn import functional

FUSED = ["swiglu", "linear"]


class Mlp(nn.Module):
    def __init__(self, bias=False, activation=nn.SiLU):
        super().__init__()
        self.gate, self.up = nn.Linear(40, 72, bias), nn.Linear(40, 72, bias)
        self.down = nn.Linear(72, 24)
        self.activation = activation()
        self.skips = False

    def forward(self, x):
        return self.down(self.activation(self.gate(x)) * self.up(x))


class InSteps(Mlp):
    def forward(self, hidden):
        """The factors are in the other order."""
        gate = functional.silu(self.gate(hidden))
        hidden = self.up(hidden) * gate
        return self.down(hidden)


class OwnSilu(nn.Module):
    def forward(self, x):
        return nn.functional.silu(x)


class WithBranch(Mlp):
    def forward(self, x):
        if self.skips:
            return x
        return self.down(self.activation(self.gate(x)) * self.up(x))


class WithOtherCall(Mlp):
    def forward(self, x):
        _ = x.mul_(1)
        return self.down(self.activation(self.gate(x)) * self.up(x))


class WithOtherFunction(Mlp):
    def forward(self, x):
        return self.down(functional.relu(self.gate(x)) * self.up(x))


@pytest.fixture(autouse=True)
def without_gradients():
    with torch.no_grad():
        yield


def mlps(make=Mlp, dtype=torch.float):
    """PyTorch's in double, gpukit's, and an input."""
    ours = make().to("cuda", dtype)
    return copy.deepcopy(ours).double(), accelerate(accelerate(ours)), torch.randn(3, 5, 40, device="cuda").to(dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("make", [Mlp, InSteps, lambda: Mlp(activation=OwnSilu)])
def test_gate_and_up_are_one_call(make, dtype):
    exact, ours, x = mlps(make, dtype)
    assert repr(ours) == repr(exact)
    assert list(ours.state_dict()) == list(exact.state_dict())
    for each in (ours, copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))):
        assert isinstance(each, type(exact))
        assert gpukit_calls(each, x) == FUSED
        assert_near(each(x), exact(x.double()))


def test_the_mlp_of_transformers_is_recognised():
    llama = pytest.importorskip("transformers.models.llama.modeling_llama")
    config = llama.LlamaConfig(hidden_size=40, intermediate_size=72, num_attention_heads=2)
    exact, ours, x = mlps(lambda: llama.LlamaMLP(config))
    assert gpukit_calls(ours, x) == FUSED
    assert_near(ours(x), exact(x.double()))


@pytest.mark.parametrize(
    "make", [WithBranch, WithOtherCall, WithOtherFunction, lambda: Mlp(bias=True), lambda: Mlp(activation=nn.GELU)]
)
def test_other_modules_keep_their_forward(make):
    exact, ours, x = mlps(make)
    assert gpukit_calls(ours, x) == ["linear"] * 3
    assert_near(ours(x), exact(x.double()))


def doubled(_module, _inputs, output):
    return 2 * output


CHANGES = {
    "hook on gate": lambda mlp: mlp.gate.register_forward_hook(doubled),
    "hook before up": lambda mlp: mlp.up.register_forward_pre_hook(lambda _module, inputs: 2 * inputs[0]),
    "hook on activation": lambda mlp: mlp.activation.register_forward_hook(doubled),
    "hook on down": lambda mlp: mlp.down.register_forward_hook(doubled),
    "other activation": lambda mlp: setattr(mlp, "activation", nn.Tanh()),
    "wrapped gate": lambda mlp: setattr(mlp, "gate", nn.Sequential(mlp.gate, nn.ReLU())),
    "other forward": lambda mlp: setattr(mlp.up, "forward", lambda x: 2 * functional.linear(x, mlp.up.weight)),
    "up that broadcasts": lambda mlp: setattr(mlp.up, "weight", nn.Parameter(mlp.up.weight[:1])),
}


@pytest.mark.parametrize("change", CHANGES)
def test_later_changes_take_effect(change):
    exact, ours, x = mlps()
    for mlp in (exact, ours):
        CHANGES[change](mlp)
    assert_near(ours(x), exact(x.double()))


def test_global_hooks_and_patched_classes_take_effect(monkeypatch):
    exact, ours, x = mlps()
    with nn.modules.module.register_module_forward_hook(doubled):
        assert_near(ours(x), exact(x.double()))
    monkeypatch.setattr(Mlp, "forward", WithOtherFunction.forward)
    assert_near(ours(x), exact(x.double()))


def test_gradients_keywords_and_other_devices_take_the_own_forward():
    exact, ours, x = mlps()
    with torch.enable_grad():
        assert gpukit_calls(ours, x) == ["linear"] * 3
    assert_near(ours(x=x), exact(x.double()))
    assert_near(torch.func.vmap(ours)(x), exact(x.double()))
    assert_near(torch.jit.script(copy.deepcopy(ours))(x), exact(x.double()))
    assert_equal(ours.cpu().double()(x.cpu().double()), exact.cpu()(x.cpu().double()))


@pytest.mark.parametrize("autocast", [False, True])
def test_torch_compile_gets_the_fused_operator(autocast):
    from torch._dynamo.backends.common import aot_autograd

    targets = []

    def record(graph, _inputs):
        targets.extend(node.target for node in graph.graph.nodes)
        return graph

    torch.compiler.reset()
    exact, ours, x = mlps()
    compiled = torch.compile(ours, backend=aot_autograd(fw_compiler=record), fullgraph=True, dynamic=True)
    with torch.autocast("cuda", torch.bfloat16, enabled=autocast):
        got = compiled(x)
    assert got.dtype == (torch.bfloat16 if autocast else torch.float)
    assert_near(got, exact(x.double()))
    assert targets.count(torch.ops.gpukit.swiglu.default) == 1
