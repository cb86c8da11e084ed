"""Turns one file of CUDA or C++ into an instrumented object: preprocess, rewrite, compile."""

import os
import re
import subprocess
import sys
from pathlib import Path

from gpukit_simcc.launches import rewrite_launches
from gpukit_simcc.options import Options
from gpukit_simcc.shared_memory import rewrite_shared_declarations
from gpukit_simcc.sides import join_sides
from gpukit_simcc.tokens import Source
from gpukit_simcc.unsupported import refuse_features, refuse_missing_header, refuse_toolkits_header

ROOT = Path(__file__).resolve().parent.parent
# These are structs in the toolkit, and aliases in the simulator.
ALIASES = re.compile(r"(u?(char|short|int|long|longlong)|float|double)[234]|__half2?|__nv_bfloat162?")
# These come after the user's flags. More optimisation would add and move loads, which the checker would then report.
# Some versions of addr2line take lines from the wrong file in DWARF 5.
INSTRUMENTATION = """
    -Og -gdwarf-4 -g1 -fno-omit-frame-pointer -fno-strict-aliasing -fno-fast-math -fno-lto -fwrapv
    -fsanitize=thread,alignment,bounds,shift-exponent
    --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0
    -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset
    -Wno-tsan -Wno-unknown-pragmas -Wno-narrowing -Wno-psabi
""".split()  # noqa: SIM905


def translate(options: Options, headers: Path, file: str, output: str, is_cuda: bool) -> None:
    compiler = [options.compiler, f"-std={options.standard}", *options.host_flags]
    command = [*compiler, "-E", "-x", "c++", file, *macros(options, is_cuda), *options.preprocessor_flags]
    command += include_flags(headers)
    if is_cuda:
        command[1:1] = ["-include", str(ROOT / "include/cuda_runtime.h")]
    as_device = [f"-D__CUDA_ARCH__={options.architecture[:2]}0"] if is_cuda else []
    source = rewritten(preprocess(command + as_device + dependency_flags(options, output)))
    if is_cuda and asks_for_architecture(source):
        join_sides(source, rewritten(preprocess([*command, "-w"])))
    command = [*compiler, *INSTRUMENTATION, "-x", "c++-cpp-output", "-c", "-", "-o", output]
    subprocess.run(command, input=os.fsencode(source.result()), check=True)


def macros(options: Options, is_cuda: bool) -> list[str]:
    flags = ["-DGPUKIT_SIMCC", f"-DGPUKIT_SIMULATE={options.vendor}", "-U_FORTIFY_SOURCE"]
    if options.architecture == "90a" and options.vendor == "nvidia":
        flags.append("-DGPUKIT_SIMULATE_ARCH=90")
    if is_cuda:
        flags += ["-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0"]
    return flags


def include_flags(headers: Path) -> list[str]:
    return ["-isystem", str(ROOT / "include"), "-isystem", str(headers)]


def dependency_flags(options: Options, output: str) -> list[str]:
    """The preprocessor writes to a pipe, so it does not know the object's name."""
    flags = options.dependency_flags
    defaults = {"-MF": str(Path(output).with_suffix(".d")), "-MT": output} if flags else {}
    return flags + [word for flag, value in defaults.items() if flag not in flags for word in (flag, value)]


def preprocess(command: list[str]) -> str:
    run = subprocess.run(command, capture_output=True, check=False, env=os.environ | {"LANGUAGE": "en"})
    text = os.fsdecode(run.stdout)
    refuse_toolkits_header(text)
    refuse_missing_header(os.fsdecode(run.stderr))
    sys.stderr.buffer.write(run.stderr)
    run.check_returncode()
    return text


def rewritten(text: str) -> Source:
    source = Source(text)
    refuse_features(source)
    rewrite_launches(source)
    rewrite_shared_declarations(source)
    for index in source.find("__noinline__"):  # it cannot be a macro, since the standard library has it as an attribute
        if source[index - 1] not in ("(", ",", "::"):
            source.replace(index, "")
    has_cuda = "__syncthreads" in source.text  # a C++ file without it may have a float4 of its own
    for index in source.find("struct"):
        if has_cuda and ALIASES.fullmatch(source[index + 1]):
            source.replace(index, "")
            source.replace(index + 1, "" if source[index + 2] == ";" else source[index + 1])
    return source


def asks_for_architecture(source: Source) -> bool:
    files = {marker[2] for marker in source.markers if "3" not in marker[3]}
    paths = (Path(re.sub(r"\\(.)", r"\1", file)) for file in files)
    return any(path.is_file() and b"__CUDA_ARCH__" in path.read_bytes() for path in paths)
