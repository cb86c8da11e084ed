"""What all of gpukit-bench's JSON files share, read and checked."""

import json
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, TypeVar, cast

from gpukit_report.errors import InputError, require_at_most
from gpukit_report.text import printable

FORMAT_VERSION = 1
MAX_DEPTH = 16
MAX_VALUES = 1_000_000
MAX_NAME_LETTERS = 1000

T = TypeVar("T")


class OtherCommandError(InputError):
    """The file is gpukit-bench's, but from another command."""


class Fields:
    """A JSON object whose fields are checked as they are read."""

    def __init__(self, value: object, place: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{place} is missing, or is not an object")
        self.values: dict[str, object] = value
        self.place = place

    def refuse(self, name: str, wanted: str) -> InputError:
        found = f"is {self.values[name]!r:.40}" if name in self.values else "is missing"
        return InputError(f"{self.place}: {name!r} {found}, but has to be {wanted}")

    def of_type(self, name: str, kind: type[T], wanted: str) -> T:
        value = self.values.get(name)
        if not isinstance(value, kind):
            raise self.refuse(name, wanted)
        return value

    def long_text(self, name: str) -> str:
        return printable(self.of_type(name, str, "text"))

    def text(self, name: str) -> str:
        if len(value := self.long_text(name)) > MAX_NAME_LETTERS:
            raise self.refuse(name, f"within the limit of {MAX_NAME_LETTERS:,} characters")
        return value

    def flag(self, name: str) -> bool:
        return self.of_type(name, bool, "true or false")

    def number(self, name: str) -> float:
        value = self.values.get(name)
        if isinstance(value, bool) or not isinstance(value, int | float) or not (value == 0 or 1e-30 < value < 1e30):
            raise self.refuse(name, "0 or a number from 1e-30 to 1e30")
        return float(value)

    def count(self, name: str) -> int:
        if self.number(name) > 2**63:
            raise self.refuse(name, "a count of at most 2^63")
        return round(cast(float, self.values[name]))

    def number_if_known(self, name: str) -> float | None:
        return None if self.values.get(name, 0) is None else self.number(name)

    def time(self, name: str) -> str:
        """In UTC and in one spelling, so that times sort as text. A tool that saves JSON again may write another."""
        try:
            moment = datetime.fromisoformat(self.text(name).replace("Z", "+00:00"))
            moment -= moment.utcoffset() or timedelta()
        except (ValueError, OverflowError):
            raise self.refuse(name, "a time such as 2026-01-31T12:00:00Z") from None
        return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"

    def values_for(self, kind: type, **others: object) -> dict[str, Any]:
        """The fields that the dataclass `kind` declares, each read as its name and type say, but for the `others`."""
        readers: dict[object, Callable[[str], object]] = {
            str: self.text,
            bool: self.flag,
            int: self.count,
            float: self.number,
            float | None: self.number_if_known,
        }
        types = {name: wanted for name, wanted in kind.__annotations__.items() if name not in others}
        return {name: readers[wanted](name) for name, wanted in types.items()} | others

    def part(self, name: str) -> "Fields":
        return Fields(self.values.get(name), f"{self.place}: {name}")

    def rows(self, limit: int) -> list["Fields"]:
        values = self.of_type("results", list, "a list")
        require_at_most(limit, len(values), f"results in {self.place}")
        return [Fields(value, f"{self.place}: results[{index}]") for index, value in enumerate(values)]


def object_of(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Left to itself, `json` would take the last of two values in silence."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"an object repeats {name!r:.40}")
    return fields


def is_too_deep(parsed: object) -> bool:
    level = [parsed]
    for _ in range(MAX_DEPTH):
        groups = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        level = [each for group in groups for each in group if isinstance(each, dict | list)]
    return bool(level)


def parse_json(content: bytes, file: str) -> object:
    # Counted beforehand, since a few MiB of tiny values take a GiB once they are parsed.
    require_at_most(MAX_VALUES, sum(map(content.count, b",[{")), f"commas and opening brackets in {file}")
    try:
        parsed = json.loads(content, object_pairs_hook=object_of)
        if not is_too_deep(parsed):
            return parsed
    except RecursionError:
        pass
    except ValueError as failure:
        hint = "; name the .json file beside it" if file.lower().endswith(".csv") else ""
        raise InputError(f"{file} is not JSON: {failure}{hint}") from None
    raise InputError(f"{file} is nested deeper than the limit of {MAX_DEPTH} levels")


def parse_document(content: bytes, file: str, command: str) -> Fields:
    """Refuses all but what that command of gpukit-bench writes."""
    parsed = parse_json(content, file)
    if not isinstance(parsed, dict) or parsed.get("format") != "gpukit-bench":
        raise InputError(f"{file} was not written by gpukit-bench")
    document = Fields(parsed, file)
    if (version := document.count("format_version")) != FORMAT_VERSION:
        hint = "; update gpukit" if version > FORMAT_VERSION else ""
        raise InputError(f"{file} has format version {version}, but this tool reads version {FORMAT_VERSION}{hint}")
    if (found := document.text("command")) != command:
        raise OtherCommandError(f"{file} is from `gpukit-bench {found}`, not from `gpukit-bench {command}`")
    return document
