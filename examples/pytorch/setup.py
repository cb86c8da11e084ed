"""Builds the extension against the installed PyTorch, from gpukit's checkout or from the source archive."""

import os
import re
import shutil
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

try:
    import torch
    from torch.utils import cpp_extension
except ModuleNotFoundError as missing:
    if missing.name != "torch":
        raise
    torch = None

HERE = Path(__file__).resolve().parent
# The source archive holds copies of the checkout's include/ and examples/attention.hpp in a folder of this name.
COPIES = "gpukit"
GPUKIT = HERE / COPIES if (HERE / COPIES).is_dir() else HERE.parent.parent
MODULE = "gpukit_torch._native"
# A build with ROCm's PyTorch leaves its translations, such as sum_hip.cpp, beside the sources.
SOURCES = sorted(
    f"native/{path.name}"
    for path in (HERE / "native").iterdir()
    if path.suffix in {".cpp", ".cu"} and not path.stem.endswith("_hip")
)


def library_version() -> str:
    header = GPUKIT / "include/gpukit/version.hpp"
    if not header.is_file():
        raise SystemExit(f"{header} is missing. Build in gpukit's checkout, or from the package's source archive.")
    return ".".join(re.findall(r"^#define GPUKIT_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)$", header.read_text(), re.M))


class ArchiveWithHeaders(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        copies = Path(base_dir, COPIES)
        shutil.copytree(GPUKIT / "include", copies / "include", dirs_exist_ok=True)
        (copies / "examples").mkdir(exist_ok=True)
        shutil.copy(GPUKIT / "examples/attention.hpp", copies / "examples")


class RefusedBuild(build_ext):
    def run(self) -> None:
        raise SystemExit(
            "gpukit-torch is compiled against the PyTorch that will run it, and this build sees none for a GPU. "
            "Install one first, and give pip --no-build-isolation."
        )


def choose_architectures() -> None:
    """For an H100, PyTorch would choose 9.0, which has no wgmma, and with no card it would fail. Its other choices
    stand, since a vendor's PyTorch knows its own cards."""
    cards = {torch.cuda.get_device_capability(device) for device in range(torch.cuda.device_count())} or {(9, 0)}
    if (9, 0) in cards and not torch.version.hip and not os.environ.get("TORCH_CUDA_ARCH_LIST"):
        names = ("9.0a" if card == (9, 0) else f"{card[0]}.{card[1]}" for card in sorted(cards))
        os.environ["TORCH_CUDA_ARCH_LIST"] = ";".join(names)


if torch is not None and torch.backends.cuda.is_built():
    choose_architectures()
    # ROCm's PyTorch would rewrite the headers in include_dirs for HIP, which gpukit's already know.
    flags = ["-O2", f"-I{GPUKIT / 'include'}"]
    extension = cpp_extension.CUDAExtension(MODULE, SOURCES, extra_compile_args={"cxx": [*flags, "-g0"], "nvcc": flags})
    builder = cpp_extension.BuildExtension
    # PyTorch's C++ interface changes with each minor version.
    needed_torch = "torch=={}.{}.*".format(*torch.__version__.split("."))
else:
    extension, builder, needed_torch = Extension(MODULE, SOURCES), RefusedBuild, "torch"

setup(
    version=library_version(),
    install_requires=[needed_torch, "typing-extensions>=4.1"],
    ext_modules=[extension],
    cmdclass={"build_ext": builder, "sdist": ArchiveWithHeaders},
    options={"build_ext": {"force": True}},  # leaves it to ninja, which also knows the headers and the flags
)
