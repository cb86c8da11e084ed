"""Rewrites each `__shared__` declaration as a typedef, and a reference to memory whose bounds the checker knows."""

from gpukit_simcc.errors import SimccError
from gpukit_simcc.tokens import Source, is_name

# The new memory is aligned to a page, and has its own storage class.
DROPPED = {"extern", "static", "__shared__"}
ATTRIBUTES = {"__attribute__", "alignas"}


def rewrite_shared_declarations(source: Source) -> None:
    declared: set[tuple[int, str]] = set()
    for index in source.find("__shared__"):
        rewrite_declaration(source, index, declared)


def rewrite_declaration(source: Source, keyword: int, declared: set[tuple[int, str]]) -> None:
    """`declared` has the extern names so far, with their scopes. Those may be declared again."""
    first = source.start_of_statement(keyword)
    parts = list(source.outside_brackets(first))
    end = source.partner(parts[-1]) + 1
    is_extern = any(source[index] == "extern" for index in parts)
    parts = drop_specifiers(source, parts)
    names = find_names(source, parts)
    if not names or source[end] != ";" or any(source[index] == "=" for index in parts):
        raise SimccError(
            f"{source.where(keyword)}: a __shared__ declaration needs a type and a name, and no initial value"
        )
    source.replace(parts[0], f"typedef {source[parts[0]]}")
    for index in names:
        source.replace(index, f"simcc_{source[index]}_type")
    new = [source[index] for index in names]
    if is_extern:
        scope = source.start_of_scope(keyword)
        new = [name for name in new if (scope, name) not in declared]
        declared.update((scope, name) for name in new)
    source.replace(end, ";" + "".join(definition(name, is_extern) for name in new))


def drop_specifiers(source: Source, parts: list[int]) -> list[int]:
    """Returns the parts that are left."""
    kept = []
    for index in parts:
        if source[index - 1] in ATTRIBUTES or source.words[index : index + 2] == ["[", "["]:
            for inner in range(index, source.partner(index) + 1):
                source.replace(inner, "")
        elif source[index] in DROPPED | ATTRIBUTES:
            source.replace(index, "")
        else:
            kept.append(index)
    return kept


def find_names(source: Source, parts: list[int]) -> list[int]:
    """A declarator's name is its last one outside brackets and template arguments, or else stands in `(*name)`."""
    names = {}
    declarator = depth = 0
    for index in parts[1:]:
        word = source[index]
        depth += (word == "<") - (word == ">")
        if depth == 0 and word == ",":
            declarator += 1
        elif depth == 0 and is_name(word):
            names[declarator] = index
        elif depth == 0 and source.words[index : index + 2] == ["(", "*"] and source[index - 1] != "decltype":
            names[declarator] = source.partner(index) - 1
    return list(names.values())


def definition(name: str, is_extern: bool) -> str:
    kind = f"simcc_{name}_type"
    reference = f" [[maybe_unused]] static thread_local {kind}& {name} = ::gpukit::simcc::"
    if is_extern:
        check = f" [[maybe_unused]] const bool simcc_{name}_check = ::gpukit::simcc::refuse_cluster();"
        return f"{check}{reference}extern_shared<{kind}>();"
    storage = f"simcc_{name}_bytes"
    return (
        f' alignas(::gpukit::simcc::simulator::page_bytes) __attribute__((abi_tag("gpukit_shared"), used)) static'
        f" thread_local unsigned char {storage}[::gpukit::simcc::guarded_bytes<{kind}>];"
        f"{reference}inside_guards<{kind}>({storage});"
    )
