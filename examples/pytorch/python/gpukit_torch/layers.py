"""Moves a model's Linear layers to gpukit, by giving each a class with another forward."""

import functools
from typing import TypeVar

import torch
from torch import nn
from torch.nn.utils import parametrize

from .operators import operators_for

Model = TypeVar("Model", bound=nn.Module)

# A subclass, such as a quantized or a sharded tensor, knows F.linear but none of gpukit's operators.
PLAIN_TYPES = (torch.Tensor, nn.Parameter, type(None))


class Linear(nn.Linear):
    """An nn.Linear that runs on gpukit where it can."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        weight, bias = self.weight, self.bias
        if torch.jit.is_scripting():
            return nn.functional.linear(input, weight, bias)
        are_plain = type(input) in PLAIN_TYPES and type(weight) in PLAIN_TYPES and type(bias) in PLAIN_TYPES
        # The transforms of torch.func have no rules for gpukit's operators.
        if not are_plain or torch._C._are_functorch_transforms_active():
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


def accelerate(model: Model) -> Model:
    """Makes every nn.Linear in `model` run on gpukit, in place, and returns `model`. What gpukit cannot run goes to
    PyTorch, call by call. Parameters, hooks and the state_dict stay as they are."""
    if not isinstance(model, nn.Module):
        raise TypeError(f"gpukit_torch.accelerate: model is a {type(model).__name__}, not a torch.nn.Module")
    for layer in model.modules():
        if not isinstance(layer, nn.Linear) or isinstance(layer, Linear):
            continue
        kind: type = type(layer)
        if parametrize.is_parametrized(layer):
            # PyTorch made this class for the layer, and returns the layer to its base when the parametrizations go.
            kind.__bases__ = (accelerated_class(kind.__bases__[0]),)
        else:
            layer.__class__ = accelerated_class(kind)
        # A lazy layer takes this class at its first call.
        if getattr(layer, "cls_to_become", None) is nn.Linear:
            layer.cls_to_become = Linear
    return model
