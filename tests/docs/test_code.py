"""Every C++ block of the manual compiles, and every whole program prints what its `// prints:` comments say."""

import re
from pathlib import Path

import pytest
from compilers import compiler, run
from manual import ROOT, Block, blocks, pages, read

SOURCES = [
    read(file)
    for folder in ("examples", "benchmarks")
    for file in (ROOT / folder).rglob("*")
    if file.suffix in (".cu", ".cpp", ".hpp")
]
# What is quoted word for word from a source is compiled with that source.
BLOCKS = [
    block
    for page in pages()
    for block in blocks(page)
    if block.language == "cpp" and not any(block.text in source for source in SOURCES)
]
README = next(block for block in BLOCKS if block.page == ROOT / "README.md")
OTHERS = [block for block in BLOCKS if block.text != README.text]
PROGRAMS = [block for block in OTHERS if "int main(" in block.text]
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
COMMON = ["-std=c++17", f"-I{ROOT / 'include'}"]
SIMULATOR = [*COMMON, "-DGPUKIT_SIMULATE=nvidia", "-Wall", "-Wextra", "-Werror", "-x", "c++"]


def located(block: Block, text: str) -> str:
    return f'#line {block.line} "{block.page}"\n{text}'


def assert_prints(block: Block, output: str) -> None:
    """In a comment, … stands for any text."""
    lines = re.findall(r"// prints: (.*)", block.text)
    assert lines, f"{block} does not say what it prints"
    assert re.fullmatch("".join(re.escape(line).replace("…", ".*") + "\n" for line in lines), output)


def write_together(file: Path, chosen: list[Block]) -> str:
    """One file, because the headers take most of the time. Each block gets a namespace."""
    includes = sorted({line for block in chosen for line in INCLUDE.findall(block.text)})
    bodies = [
        f"namespace block_{n} {{\n{located(block, INCLUDE.sub('', block.text))}}}" for n, block in enumerate(chosen)
    ]
    file.write_text("\n".join([*includes, *bodies, ""]), encoding="utf-8")
    return file.name


def readme_command(folder: Path, program: str, found: str) -> list[str]:
    """Its parts, to be run in a folder that has what a checkout has."""
    (folder / "include").symlink_to(ROOT / "include")
    (folder / "app.cu").write_text(README.text, encoding="utf-8")
    lines = [line for block in blocks(README.page) for line in block.text.splitlines()]
    line = next(line for line in lines if line.startswith(f"{program} "))
    return (found + line.removeprefix(program)).split(" && ")


def test_the_readme_on_the_simulator(tmp_path: Path) -> None:
    build, start = readme_command(tmp_path, "g++", compiler("GPUKIT_CXX"))
    run(tmp_path, "sh", "-c", build)
    assert_prints(README, run(tmp_path, "sh", "-c", start))


def test_the_readme_with_nvcc(tmp_path: Path) -> None:
    build, _ = readme_command(tmp_path, "nvcc", compiler("GPUKIT_NVCC"))
    assert run(tmp_path, "sh", "-c", f"{build} -fdevice-syntax-only") == ""  # .ci/compilers generates such code


@pytest.mark.parametrize("program", PROGRAMS, ids=str)
def test_a_program_on_the_simulator(tmp_path: Path, program: Block) -> None:
    (tmp_path / "app.cu").write_text(located(program, program.text), encoding="utf-8")
    run(tmp_path, compiler("GPUKIT_CXX"), *SIMULATOR, "app.cu", "-lboost_context")
    assert_prints(program, run(tmp_path, "./a.out"))


def test_the_fragments_for_the_simulator(tmp_path: Path) -> None:
    chosen = [block for block in OTHERS if block not in PROGRAMS and "<<<" not in block.text]
    run(tmp_path, compiler("GPUKIT_CXX"), *SIMULATOR, "-fsyntax-only", write_together(tmp_path / "all.cu", chosen))


def test_all_with_nvcc(tmp_path: Path) -> None:
    file = write_together(tmp_path / "all.cu", [block for block in OTHERS if block.page.name != "simulator.md"])
    flags = ["-arch=compute_80", "-ptx", "-fdevice-syntax-only", "-Werror=all-warnings"]
    flags.append("-diag-suppress=940")  # a missing return: in a namespace, main is an ordinary function
    run(tmp_path, compiler("GPUKIT_NVCC"), *COMMON, *flags, file)
