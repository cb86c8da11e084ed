"""The API reference lists every name that the headers make public."""

import re
from collections.abc import Iterator

from manual import ROOT, prose, read

FILES = [file for file in ROOT.glob("include/gpukit/**/*.hpp") if file.parent.name != "compat"]
# The reference lists the classes of tile/hopper/, and leaves their members and constants to the headers.
HOPPER_PARTS = [read(file) for file in FILES if file.match("tile/hopper/*")]
HEADERS = [read(file) for file in FILES if not file.match("tile/hopper/*")]
REFERENCE = prose(ROOT / "docs/api.md")
# Within reach, but for the library alone. The reference names these classes without their members.
OPAQUE = re.compile(r"\w+_atom|a_operand")
INTERNAL = set(
    """
    allows_tf32 accumulates_fast direction
    place has_column_pairs sums_are_fragments shuffles_rows buffer_bytes lane buffer view_type shared_tile
    offset_in_stage memory atoms_down atoms_across first_of row_number storage stored check_finished can_load
    """.split()  # noqa: SIM905
)


def declared_name(statement: str) -> str:
    """Of a declaration up to its body or semicolon. Empty for an operator, an assertion or the like."""
    while (shorter := re.sub(r"<[^<>]*>|\[\[\w+\]\]", " ", statement)) != statement:
        statement = shorter
    if re.search(r"\b(operator|static_assert|friend)\b|\busing \w*\s*::", statement):
        return ""
    found = re.search(r"\b(?:class|struct)\s+(\w+)", statement) or re.search(r"(\w+)\s*(?:[(=]|$)", statement)
    return found[1] if found else ""


def public_names(source: str) -> Iterator[str]:
    """Follows the braces, which is enough for the library's own headers."""
    source = re.sub(r'"(?:\\.|[^"\\\n])*"|//.*|^#(?:.*\\\n)*.*|GPUKIT_PROCESS_WIDE', "", source, flags=re.MULTILINE)
    source = re.sub(r"GPUKIT_TILE_OPERATOR\(.\)", "", source)
    source = re.sub(r"(?:(?<=\w)|(?<== ))\{[^{};]*\}", "", source)  # initialisers
    # For each open brace: whether it can hold anything public, and whether what is declared now is.
    scopes = [(True, True)]
    pieces = re.split(r"([{};]|\b(?:public|protected|private):)", source)
    for statement, end in zip(pieces[::2], pieces[1::2], strict=False):
        can_be_public, is_public = scopes[-1]
        if namespace := re.search(r"\bnamespace ([\w:]+)\s*$", statement):
            is_open = is_public and "detail" not in namespace[1]
            scopes.append((is_open, is_open))
            continue
        name = declared_name(statement) if is_public and len(scopes) > 1 else ""
        if end in "{;" and name:
            yield name
        if end == "{":
            kind = re.search(rf"\b(enum class|class|struct)\s+{name}\b", statement) if name else None
            is_open = kind is not None and not OPAQUE.fullmatch(name) and name not in INTERNAL
            scopes.append((is_open, is_open and kind[1] != "class"))
        elif end == "}":
            if is_public and "(" not in statement:
                yield from re.findall(r"\w+", statement)  # enumerators
            scopes.pop()
        elif end != ";":
            scopes[-1] = (can_be_public, can_be_public and end == "public:")


def test_the_scan_tells_public_from_internal() -> None:
    source = """
        namespace gpukit { namespace detail { struct hidden { int inside; }; }
        enum class side : char { left, right };
        template <class T = std::pair<int, int>> class box : public base<T> {
          int secret = 0;
         public:
          [[nodiscard]] int get(int argument = 1) const { int local = 0; return local; }
          std::optional<T> field;
        };
        using alias = box<>;
        }"""
    assert list(public_names(source)) == ["side", "left", "right", "box", "get", "field", "alias"]


def test_every_public_name_is_listed() -> None:
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]*)`", REFERENCE))))
    names = {name for header in HEADERS for name in public_names(header)}
    assert {"gemm", "warp_size", "for_each", "share_of_peak"} <= names
    assert names - listed - INTERNAL == set()
    parts = {name for part in HOPPER_PARTS for name in re.findall(r"^(?:class|struct) (\w+)", part, re.MULTILINE)}
    assert {name for part in HOPPER_PARTS for name in public_names(part)} & parts - listed == set()
