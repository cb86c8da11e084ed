"""Rewrites `kernel<<<configuration>>>(arguments)` as a call of simcc/launch.hpp."""

import json

from gpukit_simcc.errors import SimccError
from gpukit_simcc.tokens import CLOSERS, Source, is_name

# These can stand right before a launch, and are no part of its kernel's name.
TAKE_CONDITIONS = {"if", "constexpr", "for", "while", "switch"}
KEYWORDS = {"return", "else", "do", *TAKE_CONDITIONS}


def rewrite_launches(source: Source) -> None:
    for index in source.find("<<"):
        if opens_launch(source, index):
            rewrite_launch(source, index)
    for index in source.find("cudaLaunchKernel"):
        drop_cast(source, index + 2)


def opens_launch(source: Source, index: int) -> bool:
    return source[index] == "<<" and source[index + 1] == "<" and source[index - 1] != "operator"


def rewrite_launch(source: Source, opening: int) -> None:
    first = start_of_kernel(source, opening)
    closing = end_of_configuration(source, opening + 2)
    if first == opening or closing is None:
        raise SimccError(f"{source.where(opening)}: this launch is not of the form kernel<<<grid, block>>>(arguments)")
    kernel = source.joined(first, opening)
    pointer = f"simcc_as_pointer({kernel})"
    arguments = "(simcc_arguments...)"
    source.replace(
        first,
        f"::gpukit::simcc::launch([&](auto simcc_as_pointer) -> decltype({pointer}) {{ return {pointer}; }}, "
        f"[&](auto&... simcc_arguments) -> decltype({kernel}{arguments}) {{ {source.edited(first)}",
    )
    source.replace(
        opening, f"{arguments}; }}, {json.dumps(kernel, ensure_ascii=False)}, ::gpukit::simcc::configuration"
    )
    source.replace(opening + 1, "(")
    for offset, text in enumerate((")", ")", "")):
        source.replace(closing + offset, text)
    for index in source.outside_brackets(closing + 4):
        if source[index] == "__null":
            source.replace(index, "nullptr")


def start_of_kernel(source: Source, end: int) -> int:
    """Walks back over names, template arguments, members, subscripts and calls."""
    first = end
    while True:
        word = source[first - 1]
        if word in (")", "]"):
            opener = source.partner(first - 1)
            if opener < 0 or (first < end and source[opener - 1] in TAKE_CONDITIONS):
                return first
            if source[opener + 1] in ("void", "["):  # a cast or an attribute
                return first
            first = opener
        elif word == ">":
            first = start_of_template_arguments(source, first - 1)
        elif is_name(word) and word not in KEYWORDS:
            first -= 2 if source[first - 2] == "template" else 1
            if source[first - 1] not in ("::", ".", "->"):
                return first
            first -= 1
            if source[first] == "::" and source[first - 1] in (")", "]"):
                return first
        else:
            return first


def start_of_template_arguments(source: Source, index: int) -> int:
    depth = 0
    while source[index]:
        if source[index] in CLOSERS:
            index = source.partner(index)
        depth += (source[index] == ">") - (source[index] == "<")
        if depth == 0:
            break
        index -= 1
    return index


def end_of_configuration(source: Source, first: int) -> int | None:
    """The last `>>>(` of the launch, since templates in the configuration may end that way too."""
    found = None
    for index in source.outside_brackets(first):
        if opens_launch(source, index):
            break
        if source.words[index : index + 4] == [">", ">", ">", "("]:
            found = index
    return found


def drop_cast(source: Source, first: int) -> None:
    """Takes a cast to `void*` off an argument, because the simulator needs a kernel's parameters."""
    casts = (["(", "void", "*", ")"], ["reinterpret_cast", "<", "void", "*", ">"])
    for cast in (*casts, *([*each[:-3], "const", *each[-3:]] for each in casts)):
        if source.words[first : first + len(cast)] == cast:
            for index in range(first, first + len(cast)):
                source.replace(index, "")
