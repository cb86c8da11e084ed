"""Recognises a SwiGLU MLP by the source of its forward. A trace would run that code, and miss its other branches."""

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from torch import nn

ACTIVATED = r"(?P<activation>[\w.]+)\(self\.(?P<gate>\w+)\(x\)\)"
UP = r"self\.(?P<up>\w+)\(x\)"
MLP_FORMS = [rf"self\.(?P<down>\w+)\({left} \* {right}\)" for left, right in [(ACTIVATED, UP), (UP, ACTIVATED)]]


class MlpParts(NamedTuple):
    """A forward that returns down(activation(gate(x)) * up(x)), and those children's names. F.silu is no child."""

    forward: Callable[..., object]
    gate: str
    up: str
    down: str
    activation: str | None


class Inliner(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.values.get(node.id, node)


def count_calls(tree: ast.AST) -> int:
    return sum(isinstance(node, ast.Call) for node in ast.walk(tree))


@functools.cache
def formula_of(forward: Callable[..., object]) -> str:
    """What a method returns, as one expression in `self` and `x`. It is empty if the method does anything else."""
    try:
        (function,) = ast.parse(textwrap.dedent(inspect.getsource(forward))).body
    except (OSError, SyntaxError, TypeError, ValueError):
        return ""
    if not isinstance(function, ast.FunctionDef) or len(function.args.args) != 2 or hasattr(forward, "__wrapped__"):
        return ""
    owner, argument = (parameter.arg for parameter in function.args.args)
    inliner = Inliner({owner: ast.Name("self"), argument: ast.Name("x")})
    calls = sum(map(count_calls, function.body))
    for statement in function.body:
        match statement:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Assign([ast.Name(name)], value):
                inliner.values[name] = inliner.visit(value)
            case ast.Return(ast.expr() as value):
                result = inliner.visit(value)
                return ast.unparse(result) if count_calls(result) == calls else ""
            case _:
                break
    return ""


def names_silu(dotted_name: str, forward: Callable[..., object]) -> bool:
    first, *attributes = dotted_name.split(".")
    outside = inspect.getclosurevars(forward)
    found = {**outside.globals, **outside.nonlocals}.get(first)
    return functools.reduce(lambda owner, name: getattr(owner, name, None), attributes, found) is nn.functional.silu


def is_silu(module: nn.Module | None) -> bool:
    if not isinstance(module, nn.Module):
        return False
    forward = type(module).forward
    call = re.fullmatch(r"([\w.]+)\(x\)", formula_of(forward))
    return forward is nn.SiLU.forward or (call is not None and names_silu(call[1], forward))


def mlp_parts(forward: Callable[..., object]) -> MlpParts | None:
    formula = formula_of(forward)
    for found in filter(None, (re.fullmatch(form, formula) for form in MLP_FORMS)):
        child = re.fullmatch(r"self\.(\w+)", found["activation"])
        if child or names_silu(found["activation"], forward):
            return MlpParts(forward, found["gate"], found["up"], found["down"], child[1] if child else None)
    return None
