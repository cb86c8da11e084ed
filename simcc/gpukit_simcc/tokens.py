"""The tokens of preprocessed C++, and edits to them that keep every line where it was."""

import re
from bisect import bisect_left
from collections.abc import Iterator

TOKEN = re.compile(
    r"""(?P<directive>^\#.*)
      | (?:u8|[uUL])?R"(?P<delimiter>[^(\s]*)\((?s:.*?)\)(?P=delimiter)"
      | (?:u8|[uUL])?(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')
      | \.?\d(?:[eEpP][-+]|'\w|[\w.])*
      | (?:[\w$]|\\[uU])+ | :: | -> | << | \S""",
    re.MULTILINE | re.VERBOSE,
)
LINE_MARKER = re.compile(r'^# (\d+) "((?:[^"\\]|\\.)*)"([ 1-4]*)$', re.MULTILINE)
CUDA = re.compile(r"__shared__|__noinline__|<<\s*<")
OPENERS = {"(", "[", "{"}
CLOSERS = {")", "]", "}"}


def is_name(word: str) -> bool:
    return word[:1].isidentifier() and word[-1] not in "\"'"


class Source:
    """`words` has the tokens, without directives. Each `>` is a token of its own."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[str] = []
        self.starts: list[int] = []
        self.markers = list(LINE_MARKER.finditer(text))
        self._marker_ends = [marker.end() for marker in self.markers]
        self._edits: dict[int, str] = {}
        runs = list(zip(self.markers, [*(marker.start() for marker in self.markers[1:]), len(text)], strict=True))
        # Most of the text is system headers that have no CUDA in them.
        wanted = {marker[2] for marker, end in runs if "3" not in marker[3] or CUDA.search(text, marker.end(), end)}
        for marker, end in runs:
            for token in TOKEN.finditer(text, marker.end(), end) if marker[2] in wanted else ():
                if token.lastgroup != "directive":
                    self.words.append(token[0])
                    self.starts.append(token.start())

    def __getitem__(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def find(self, *words: str) -> Iterator[int]:
        return (index for index, word in enumerate(self.words) if word in words)

    def joined(self, first: int, end: int) -> str:
        """These tokens on one line, with a space wherever they had any."""
        return "".join(
            (" " if index > first and self.starts[index] > self._end(index - 1) else "") + self.words[index]
            for index in range(first, end)
        )

    def partner(self, index: int) -> int:
        """The bracket that matches this one, or else the end of the source. Any other token is its own partner."""
        step = 1 if self[index] in OPENERS else -1
        depth = 0
        while word := self[index]:
            depth += (word in OPENERS) - (word in CLOSERS)
            if depth == 0:
                break
            index += step
        return index

    def outside_brackets(self, first: int) -> Iterator[int]:
        """The rest of a statement or a list, in which an opening bracket stands for all that it encloses."""
        while self[first] not in ("", ";", *CLOSERS):
            yield first
            first = (self.partner(first) if self[first] in OPENERS else first) + 1

    def start_of_statement(self, index: int) -> int:
        while self[index - 1] not in ("", ";", "{", "}", ":"):
            index -= 1
        return index

    def start_of_scope(self, index: int) -> int:
        """The brace that encloses this token, or -1."""
        while index >= 0 and self[index] != "{":
            index = (self.partner(index) if self[index] == "}" else index) - 1
        return index

    def is_in_system_header(self, index: int) -> bool:
        return "3" in self._marker_before(index)[3]

    def place(self, index: int) -> tuple[str, int]:
        """The file, as a line marker spells it, and the line."""
        marker = self._marker_before(index)
        return marker[2], int(marker[1]) + self.text.count("\n", marker.end(), self.starts[index]) - 1

    def where(self, index: int) -> str:
        return "{}:{}".format(*self.place(index))

    def marker_at(self, index: int) -> str:
        file, line = self.place(index)
        return f'\n# {line} "{file}"\n'

    def edited(self, index: int) -> str:
        return self._edits.get(index, self[index])

    def replace(self, index: int, text: str) -> None:
        self._edits[index] = text

    def result(self, first: int = 0, end: int | None = None) -> str:
        """The edited text: all of it, or from one token up to another."""
        position, stop = (0, len(self.text)) if end is None else (self.starts[first], self.starts[end])
        pieces = []
        for index in sorted(self._edits):
            if position <= self.starts[index] < stop:
                pieces += [self.text[position : self.starts[index]], self._edits[index]]
                position = self._end(index)
        return "".join(pieces) + self.text[position:stop]

    def _end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index])

    def _marker_before(self, index: int) -> re.Match[str]:
        return self.markers[bisect_left(self._marker_ends, self.starts[index]) - 1]
