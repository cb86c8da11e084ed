"""nvcc's command line, as far as it means something on the simulator."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from gpukit_simcc.errors import SimccError
from gpukit_simcc.unsupported import refuse_library

USAGE = """usage: simcc [--vendor NAME] [nvcc's flags] FILE... [-o PROGRAM]

Builds CUDA source for the CPU. The program ends with a report at its first race, stray access or unwritten read.

  --vendor NAME  nvidia (the default), iluvatar, metax, amd_cdna or amd_rdna
  -arch=sm_90a   makes NVIDIA's chip a Hopper; with any other it is an Ampere
  -c, -run, -I, -D, -L, -l, -std, -Xcompiler, -Xlinker, -ccbin and -MD work as in nvcc
Flags that only tune a GPU's code are ignored, and so is -O."""

VENDORS = ("nvidia", "iluvatar", "metax", "amd_cdna", "amd_rdna")
LONG_NAMES = {
    "--output-file": "-o",
    "--compile": "-c",
    "--device-c": "-c",
    "-dc": "-c",
    "--device-link": "-dlink",
    "--run": "-run",
    "--x": "-x",
    "--std": "-std",
    "--include-path": "-I",
    "--system-include": "-isystem",
    "--pre-include": "-include",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--library": "-l",
    "--library-path": "-L",
    "--compiler-options": "-Xcompiler",
    "--linker-options": "-Xlinker",
    "--compiler-bindir": "-ccbin",
    "--gpu-architecture": "-arch",
    "--generate-code": "-arch",
    "-gencode": "-arch",
    "--disable-warnings": "-w",
}
TAKE_VALUES = {"--vendor", "-o", "-x", "-std", "-I", "-isystem", "-include", "-D", "-U", "-l", "-L", "-MF", "-MT"}
TAKE_VALUES |= {"-Xcompiler", "-Xlinker", "-ccbin", "-arch"}
IGNORED = re.compile(
    r"-O\w*|-[gGv]|-m64|-Wno-deprecated-(gpu-targets|declarations)|--?(verbose|debug|device-debug|lineinfo|generate-line-info"
    r"|use_fast_math|(expt-)?extended-lambda|expt-relaxed-constexpr|res(ource)?-usage|src-in-ptx|keep|restrict|dlto"
    r"|extra-device-vectorization|allow-unsupported-compiler|forward-unknown-to-host-compiler)"
)
IGNORED_WITH_VALUES = re.compile(
    r"-t|-Xptxas|-Xcudafe|-Xnvlink|-Xfatbin|--?(code|gpu-code|ptxas-options|rdc|relocatable-device-code|maxrregcount"
    r"|keep-dir|ftz|fmad|prec-div|prec-sqrt|cudart|default-stream|Werror|diag-suppress|threads|optimize|machine)"
)
CUDA_LIBRARIES = {"cuda", "cudart", "cudart_static", "cudadevrt"}


@dataclass
class Options:
    inputs: list[str] = field(default_factory=list)
    output: str | None = None
    vendor: str = "nvidia"
    architecture: str = "80"
    compiler: str = "g++"
    standard: str = "c++17"
    all_are_cuda: bool = False
    compiles_only: bool = False
    links_device_code: bool = False
    runs: bool = False
    preprocessor_flags: list[str] = field(default_factory=list)
    dependency_flags: list[str] = field(default_factory=list)
    host_flags: list[str] = field(default_factory=list)
    linker_flags: list[str] = field(default_factory=list)


def parse(arguments: list[str]) -> Options:
    options = Options()
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        name = LONG_NAMES.get(name, name)
        if not argument.startswith("-"):
            options.inputs.append(argument)
        elif name in TAKE_VALUES or IGNORED_WITH_VALUES.fullmatch(name):
            if not (value := value if equals else next(rest, "")):
                raise SimccError(f"{name} needs a value")
            take_value(options, name, value)
        elif not take_switch(options, name) and not IGNORED.fullmatch(argument):
            if argument[:2] not in ("-I", "-D", "-U", "-l", "-L") or name in ("-lib", "-link"):
                raise SimccError(
                    f"simcc does not know the flag {argument}; give a flag of the host compiler with -Xcompiler"
                )
            take_value(options, argument[:2], argument[2:])
    if not options.inputs:
        raise SimccError(f"no input files\n{USAGE}")
    return options


def split_list(value: str) -> list[str]:
    """A comma separates values, unless a backslash or parentheses protect it."""
    return [each.replace("\\,", ",") for each in re.split(r"(?<!\\),(?![^(]*\))", value)]


def take_switch(options: Options, name: str) -> bool:
    if name == "-c":
        options.compiles_only = True
    elif name == "-dlink":
        options.links_device_code = True
    elif name == "-run":
        options.runs = True
    elif name in ("-MD", "-MMD", "-MP"):
        options.dependency_flags.append(name)
    elif name in ("-w", "-pthread", "-Wall", "-Wextra"):
        options.host_flags.append(name)
    else:
        return False
    return True


def take_value(options: Options, name: str, value: str) -> None:
    match name:
        case "-o":
            options.output = value
        case "--vendor":
            if value not in VENDORS:
                raise SimccError(f"there is no vendor {value}; the vendors are {', '.join(VENDORS)}")
            options.vendor = value
        case "-arch":
            options.architecture = max([options.architecture, *re.findall(r"_(90a?)\b", value)])
        case "-x":
            options.all_are_cuda = value == "cu"
        case "-std":
            options.standard = options.standard if value[-2:] in ("03", "11", "14") else value
        case "-ccbin":
            options.compiler = str(Path(value) / "g++") if Path(value).is_dir() else value
        case "-I" | "-isystem":
            folders = [each for each in value.split(",") if not (Path(each) / "cuda_runtime_api.h").exists()]
            options.preprocessor_flags += [word for folder in folders for word in (name, folder)]
        case "-D" | "-U" | "-include":
            options.preprocessor_flags += [word for each in split_list(value) for word in (name, each)]
        case "-MF" | "-MT":
            options.dependency_flags += [name, value]
        case "-Xcompiler":
            options.host_flags += re.split(r"[,\s]+(?=-)", value.strip())
        case "-Xlinker":
            options.linker_flags.append(f"-Wl,{value}")
        case "-L":
            options.linker_flags += [name, value]
        case "-l":
            for library in value.split(","):
                refuse_library(library, f"-l{library}")
                options.linker_flags += [] if library in CUDA_LIBRARIES else [f"-l{library}"]
