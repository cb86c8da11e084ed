"""The command: builds each file and the runtime side by side, and links them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from gpukit_simcc.errors import SimccError
from gpukit_simcc.options import USAGE, Options, parse
from gpukit_simcc.translate import ROOT, include_flags, macros, translate

RUNTIME = ROOT / "runtime"
SOURCES = {".cu", ".cpp", ".cc", ".cxx", ".c"}
LINKED_AS_THEY_ARE = {".o", ".a", ".so"}


def main(arguments: list[str], headers: Path) -> int:
    """`headers` is the folder that holds gpukit's."""
    if {"-h", "--help"} & set(arguments):
        print(USAGE)
        return 0
    try:
        options = parse(from_cmake(arguments))
        check_files(options)
        with TemporaryDirectory(prefix="simcc-") as folder:
            return build(options, headers, Path(folder))
    except (SimccError, OSError) as error:
        print(f"simcc: error: {error}", file=sys.stderr)
    except subprocess.CalledProcessError:
        pass  # the compiler has said why
    return 1


def from_cmake(arguments: list[str]) -> list[str]:
    """As a compiler's launcher, simcc gets that compiler's command after its own flags and `--`."""
    if "--" not in arguments:
        return arguments
    compiler, *flags = arguments[arguments.index("--") + 1 :]
    own = [*arguments[: arguments.index("--")], "-ccbin", compiler]
    words = iter(flags)
    for word in words:
        if word in ("-o", "-c", "-MF", "-MT", "-isystem", "-include"):
            own += [word, next(words)]
        elif word.startswith(("-I", "-D", "-U", "-MD", "-std=")):
            own.append(word.replace(",", "\\,"))
        else:
            own += ["-Xcompiler", word]
    return own


def check_files(options: Options) -> None:
    for file in map(Path, options.inputs):
        if not file.is_file():
            raise SimccError(f"there is no file {file}")
        if not options.all_are_cuda and file.suffix not in SOURCES | LINKED_AS_THEY_ARE:
            raise SimccError(f"{file} is neither source nor an object; give -x cu to build it as CUDA")
        if options.output and Path(options.output).exists() and file.samefile(options.output):
            raise SimccError(f"the output would overwrite the input {file}")
    if options.compiles_only and options.output and len(options.inputs) > 1:
        raise SimccError("-c with -o takes one input file")


def build(options: Options, headers: Path, folder: Path) -> int:
    if options.links_device_code:  # there is none, but the Makefile wants its object
        output = options.output or "a_dlink.o"
        return subprocess.run([options.compiler, "-x", "c", "-c", os.devnull, "-o", output], check=False).returncode
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(object_of, options, headers, file, folder / f"{n}.o") for n, file in enumerate(options.inputs)
        ]
        if not options.compiles_only:
            jobs += [
                pool.submit(build_runtime, options, headers, each, folder) for each in sorted(RUNTIME.glob("*.cpp"))
            ]
        objects = [job.result() for job in jobs]
    if options.compiles_only:
        return 0
    program = Path(options.output or "a.out")
    libraries = [f"@{RUNTIME}/link.flags", *options.linker_flags, "-lboost_context", "-ldl", "-pthread"]
    subprocess.run([options.compiler, *options.host_flags, *objects, "-o", program, *libraries], check=True)
    return subprocess.run([program.resolve()], check=False).returncode if options.runs else 0


def object_of(options: Options, headers: Path, file: str, temporary: Path) -> str:
    suffix = Path(file).suffix
    if suffix in LINKED_AS_THEY_ARE:
        return file
    output = (options.output or f"{Path(file).stem}.o") if options.compiles_only else str(temporary)
    if suffix == ".c" and not options.all_are_cuda:
        flags = [*options.host_flags, *options.preprocessor_flags]
        subprocess.run([options.compiler, *flags, "-x", "c", "-c", file, "-o", output], check=True)
    else:
        translate(options, headers, file, output, is_cuda=options.all_are_cuda or file.endswith((".cu", ".cu.cpp")))
    return output


def build_runtime(options: Options, headers: Path, source: Path, folder: Path) -> str:
    output = str(folder / f"{source.stem}.o")
    flags = [f"@{RUNTIME}/compile.flags", *macros(options, is_cuda=False), *include_flags(headers)]
    subprocess.run([options.compiler, *flags, "-c", source, "-o", output], check=True)
    return output
