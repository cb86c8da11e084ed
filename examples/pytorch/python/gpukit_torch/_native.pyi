# The operators are left out: they are reached through operators_for, under the names that torch.ops.gpukit has.
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

version: str

class EventTimer:
    def start(self, stream: int) -> None: ...
    def stop(self) -> None: ...
    def milliseconds(self) -> float: ...

class Mode:
    __members__: ClassVar[dict[str, Mode]]

class Arithmetic:
    __members__: ClassVar[dict[str, Arithmetic]]

class MeasureOptions:
    def __init__(self, stream: int) -> None: ...

_Entrant: TypeAlias = tuple[str, Callable[[], object], Callable[[], bool] | None]
_Fields: TypeAlias = dict[str, Any]

def measure(work: _Entrant, options: MeasureOptions) -> _Fields: ...
def compare(contenders: list[_Entrant], options: MeasureOptions) -> tuple[list[_Fields], list[list[_Fields]]]: ...
