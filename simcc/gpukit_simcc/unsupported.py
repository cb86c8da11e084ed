"""Names what simcc does not support, before the compiler buries it under other errors."""

import re
from itertools import pairwise

from gpukit_simcc.errors import SimccError
from gpukit_simcc.tokens import LINE_MARKER, Source

# By the start of a header's or a library's name.
LIBRARIES = {
    "cublas": "cuBLAS",
    "cudnn": "cuDNN",
    "cufft": "cuFFT",
    "curand": "cuRAND",
    "cusolver": "cuSOLVER",
    "cusparse": "cuSPARSE",
    "nccl": "NCCL",
    "nvrtc": "NVRTC",
    "thrust/": "Thrust",
    "cub/": "CUB",
    "cutlass/": "CUTLASS",
    "cute/": "CUTLASS",
    "cuda/": "libcu++",
    "cuda_fp8": "cuda_fp8.h",
    "cuComplex": "cuComplex.h",
    "nvtx3/": "NVTX",
    "cuda_texture": "textures",
    "texture_": "textures",
}
FEATURES = {
    "textures and surfaces": r"cuda(\w+(Texture|Surface)Object|(Texture|Surface)Object_t|BindTexture\w*|MallocArray)"
    r"|(tex|surf)[123]D(fetch|read|write)",
    "a grid-wide sync": r"cudaLaunchCooperativeKernel",
    "graphs": r"cudaGraph(Exec)?_t|cudaStreamBeginCapture",
    "clusters outside gpukit::launch": r"__cluster_dims__|this_cluster|cudaLaunchKernelEx",
    "the driver API": r"cuInit|cuModuleLoad\w*|cuLaunchKernel",
}
FEATURE = re.compile("|".join(FEATURES.values()))


def refuse_library(name: str, where: str) -> None:
    for start, library in LIBRARIES.items():
        if name.startswith(start):
            raise SimccError(f"{where}: simcc does not support {library}")


def refuse_missing_header(messages: str) -> None:
    if missing := re.search(r"^(.*?:\d+):\d+: fatal error: (\S+): No such file", messages, re.MULTILINE):
        refuse_library(missing[2], missing[1])


def refuse_toolkits_header(text: str) -> None:
    """On a machine that has the toolkit's headers on the compiler's own path, they are not missing."""
    for before, marker in pairwise(LINE_MARKER.finditer(text)):
        if marker[3].startswith(" 1 3"):
            line = int(before[1]) + text.count("\n", before.end(), marker.start()) - 1
            refuse_library(re.sub(r".*/(include|cccl)/", "", marker[2]), f"{before[2]}:{line}")


def refuse_features(source: Source) -> None:
    for index in source.find(*filter(FEATURE.fullmatch, set(source.words))):
        feature = next(name for name, pattern in FEATURES.items() if re.fullmatch(pattern, source[index]))
        raise SimccError(f"{source.where(index)}: simcc does not support {feature} ({source[index]})")
    for index in source.find("asm", "__asm", "__asm__"):
        if not source.is_in_system_header(index) and is_ptx(source, index):
            raise SimccError(f"{source.where(index)}: simcc does not support inline PTX")


def is_ptx(source: Source, keyword: int) -> bool:
    """Unlike the host's instructions, those of PTX end with a semicolon."""
    opening = keyword + (1 if source[keyword + 1] == "(" else 2)
    return any(word.endswith('"') and ";" in word for word in source.words[opening : source.partner(opening)])
