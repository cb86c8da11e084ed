"""Gives a SwiGLU MLP a class in which one kernel does the work of its gate, its up and its activation."""

import copy
import functools
from typing import ClassVar

import torch
from torch import nn

from .layers import Linear, are_plain
from .operators import operators_for
from .structure import MlpParts, is_silu, mlp_parts


def is_watched(module: nn.Module) -> bool:
    """Whether a call of it does more than its class's forward."""
    return bool(module._forward_hooks or module._forward_pre_hooks or "forward" in module.__dict__)


def is_bare(layer: nn.Module) -> bool:
    return type(layer) is Linear and layer.bias is None and not is_watched(layer)


class FusedMlp(nn.Module):
    """Comes just before the MLP's own class."""

    _original: ClassVar[type[nn.Module]]
    _parts: ClassVar[MlpParts]
    _activation_class: ClassVar[type | None]

    def forward(self, *arguments: torch.Tensor, **keywords: object) -> object:
        if len(arguments) != 1 or keywords or not self._can_fuse(arguments[0]):
            return super().forward(*arguments, **keywords)
        inputs = arguments[0], getattr(self, self._parts.gate).weight, getattr(self, self._parts.up).weight
        return getattr(self, self._parts.down)(operators_for(*inputs).swiglu_layer(*inputs))

    def _can_fuse(self, x: object) -> bool:
        """Each call asks this, since children and methods may be replaced, and hooks added, after accelerate."""
        parts, everywhere = self._parts, nn.modules.module
        if torch.is_grad_enabled() or everywhere._global_forward_hooks or everywhere._global_forward_pre_hooks:
            return False
        if parts.activation is not None:
            activation = getattr(self, parts.activation)
            if type(activation) is not self._activation_class or is_watched(activation):
                return False
        gate, up = getattr(self, parts.gate), getattr(self, parts.up)
        is_unchanged = self._original.forward is parts.forward and is_bare(gate) and is_bare(up)
        return is_unchanged and are_plain(x, gate.weight, up.weight)

    def __reduce_ex__(self, _protocol: object) -> tuple[object, ...]:
        """pickle could not find the class by its name."""
        return new_mlp, (self._original, self._activation_class), self.__getstate__()

    def __prepare_scriptable__(self) -> nn.Module:
        plain = copy.copy(self)
        plain.__class__ = self._original
        return plain


@functools.cache
def fused_class(original: type[nn.Module], activation_class: type[nn.Module] | None) -> type[nn.Module]:
    """A pickled MLP may be loaded where its source cannot be read, and then keeps its own class."""
    parts = mlp_parts(original.forward)
    members = {"_original": original, "_parts": parts, "_activation_class": activation_class}
    return original if parts is None else type(original.__name__, (FusedMlp, original), members)


def new_mlp(original: type, activation_class: type | None) -> object:
    return object.__new__(fused_class(original, activation_class))


def fuse_if_mlp(module: nn.Module) -> None:
    parts = mlp_parts(type(module).forward)
    if parts is None:
        return
    original: type = type(module)
    if parts.activation is None:
        module.__class__ = fused_class(original, None)
    elif is_silu(activation := getattr(module, parts.activation, None)):
        activation_class: type = type(activation)
        module.__class__ = fused_class(original, activation_class)
