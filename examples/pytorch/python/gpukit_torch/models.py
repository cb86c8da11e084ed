"""Moves a whole model to gpukit."""

from typing import TypeVar

from torch import nn

from .layers import accelerate_layer
from .mlps import fuse_if_mlp

Model = TypeVar("Model", bound=nn.Module)


def accelerate(model: Model) -> Model:
    """Makes every nn.Linear and SwiGLU MLP in `model` run on gpukit, in place, and returns `model`. What gpukit cannot
    run goes to PyTorch, call by call. Parameters, hooks and the state_dict stay as they are."""
    if not isinstance(model, nn.Module):
        raise TypeError(f"gpukit_torch.accelerate: model is a {type(model).__name__}, not a torch.nn.Module")
    for module in model.modules():
        if isinstance(module, nn.Linear):
            accelerate_layer(module)
        else:
            fuse_if_mlp(module)
    return model
