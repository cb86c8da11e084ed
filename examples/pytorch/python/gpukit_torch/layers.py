"""Moves a Linear layer to gpukit, by giving it a class with another forward."""

import functools

import torch
from torch import nn
from torch.nn.utils import parametrize

from .operators import operators_for

# A subclass, such as a quantized or a sharded tensor, knows F.linear but none of gpukit's operators.
PLAIN_TYPES = (torch.Tensor, nn.Parameter, type(None))


def are_plain(x: object, first: object, second: object) -> bool:
    """The transforms of torch.func have no rules for gpukit's operators either."""
    has_plain_types = type(x) in PLAIN_TYPES and type(first) in PLAIN_TYPES and type(second) in PLAIN_TYPES
    return has_plain_types and not torch._C._are_functorch_transforms_active()


class Linear(nn.Linear):
    """An nn.Linear that runs on gpukit where it can."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        weight, bias = self.weight, self.bias
        if torch.jit.is_scripting():
            return nn.functional.linear(input, weight, bias)
        if not are_plain(input, weight, bias):
            return nn.functional.linear(input, weight, bias)
        return operators_for(input, weight, bias).linear_layer(input, weight, bias)


@functools.cache
def accelerated_class(original: type) -> type:
    """gpukit's Linear comes just before nn.Linear, so a subclass keeps its own forward and reaches ours by super()."""
    if original is nn.Linear:
        return Linear

    def reduce(layer: nn.Linear, _protocol: int) -> tuple[object, ...]:
        return new_layer, (original,), layer.__getstate__()

    # pickle could not find this class by its name.
    return type(original.__name__, (original, Linear), {"__reduce_ex__": reduce})


def new_layer(original: type) -> object:
    return object.__new__(accelerated_class(original))


def accelerate_layer(layer: nn.Linear) -> None:
    if isinstance(layer, Linear):
        return
    kind: type = type(layer)
    if parametrize.is_parametrized(layer):
        # PyTorch made this class for the layer, and returns the layer to its base when the parametrizations go.
        kind.__bases__ = (accelerated_class(kind.__bases__[0]),)
    else:
        layer.__class__ = accelerated_class(kind)
    # A lazy layer takes this class at its first call.
    if getattr(layer, "cls_to_become", None) is nn.Linear:
        layer.cls_to_become = Linear
