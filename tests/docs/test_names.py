"""Every name that the API reference lists has a use in public_names.cu, and that file compiles."""

import re
import shutil
from pathlib import Path

import pytest
from compilers import compiler, run
from manual import ROOT, prose, read

USES = Path(__file__).with_name("public_names.cu")
# The simulator overrides this macro, so it needs a file of its own.
VENDOR_USE = """#define GPUKIT_VENDOR metax
#include <gpukit/vendor.hpp>
static_assert(gpukit::vendor::native::warp_size == 64);
"""
# Words in the reference's code spans that are no public names: C++'s, parameters, and a few more.
OTHER_WORDS = set(
    """
    auto char const constexpr dim3 double float int nullptr static static_assert static_cast void
    alpha beta call convert f from from_view identity in index least left options out right to to_view transform
    view visit x y z
    class struct template compute find steps number use start keeps
    arguments band_height function parts
    detail gpukit ixsmi sm_90a
    """.split()  # noqa: SIM905
)
HEADER = r"<gpukit/[\w/]+\.hpp>"


def listed_names(reference: str) -> set[str]:
    """With the namespace or the class, where the reference gives one. What is in brackets is a parameter."""
    spans = "\n".join(re.findall(r"`([^`]*)`", reference))
    headers = set(re.findall(HEADER, spans))
    while (shorter := re.sub(r'"[^"\n]*"|\([^()\n]*\)|\[[^][\n]*\]|<[^<>\n]*>', " ", spans)) != spans:
        spans = shorter
    names = re.findall(r"(?<![\w.-])(?:\w+::)*(?:[a-z]\w*|GPUKIT_\w+)(?![\w-])", spans)
    return headers | {name.removeprefix("gpukit::") for name in names if not name.startswith("std::")}


def used_names(source: str) -> set[str]:
    """Headers, macros, and what is looked up in a scope or an object, which leaves out the file's own variables."""
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/', " ", source, flags=re.DOTALL)
    names = set(re.findall(rf"{HEADER}|\bGPUKIT_\w+", code))
    code = re.sub(rf"{HEADER}|\bstd(::\w+)+", " ", code)
    return names | set(re.findall(r"(?:::|\.|->)(\w+)", code)) | set(re.findall(r"\b(?=(\w+::\w+))", code))


def compile_against(include: Path, source: Path, *flags: str) -> None:
    """A macro that is defined and that no header asks for is an error too."""
    common = ["-std=c++17", "-fsyntax-only", "-Werror=unused-macros", f"-I{include}", "-x", "c++"]
    run(source.parent, compiler("GPUKIT_CXX"), *common, *flags, source.name)


def test_the_reference_is_read_for_names_and_not_for_parameters() -> None:
    reference = "`<gpukit/a.hpp>` has plain words, `op::scale<T>(factor)` and `std::size_t size()`. `GPUKIT_X=<vendor>`"
    assert listed_names(reference) == {"<gpukit/a.hpp>", "op::scale", "size", "GPUKIT_X"}


def test_comments_strings_and_variables_are_no_uses() -> None:
    source = 'int local = op::scale("x.quoted // ").size; // x.remark\n/* x.other\n GPUKIT_X */ std::vector<int> list;'
    assert used_names(source) == {"op::scale", "scale", "size"}


def test_every_listed_name_has_a_use() -> None:
    listed = listed_names(prose(ROOT / "docs/api.md"))
    assert {"gemm", "warp::reduce", "share_of_peak", "undecided", "GPUKIT_VERSION", "<gpukit/copy.hpp>"} <= listed
    assert listed - OTHER_WORDS - used_names(read(USES) + VENDOR_USE) == set()


def test_the_uses_compile(tmp_path: Path) -> None:
    compile_against(ROOT / "include", USES, "-DGPUKIT_SIMULATE=nvidia", "-DGPUKIT_SIMULATE_ARCH=90")
    (tmp_path / "vendor.cpp").write_text(VENDOR_USE, encoding="utf-8")
    compile_against(ROOT / "include", tmp_path / "vendor.cpp")


def test_a_renaming_that_the_library_follows_is_caught(tmp_path: Path) -> None:
    """Of a free function, a member, an enumerator, a setter and a macro."""
    names = ["submatrix", "share_of_peak", "sample_limit", "locked_megahertz", "GPUKIT_EVERY_KERNEL"]
    shutil.copytree(ROOT / "include", tmp_path / "include")
    for header in tmp_path.rglob("*.hpp"):
        header.write_text(re.sub(rf"\b({'|'.join(names)})\b", r"renamed_\1", read(header)), encoding="utf-8")
    with pytest.raises(AssertionError) as failure:
        compile_against(tmp_path / "include", USES, "-DGPUKIT_SIMULATE=nvidia", "-DGPUKIT_SIMULATE_ARCH=90")
    errors = "\n".join(re.findall(rf"^{USES.name}:.* error: .*(?:\n.*)?", str(failure.value), re.MULTILINE))
    assert [name for name in names if name not in errors] == []
