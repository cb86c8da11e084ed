"""The source archive. These tests need no GPU."""

import subprocess
import sys
import tarfile
from pathlib import Path

import gpukit_torch
import pytest

PROJECT = Path(__file__).resolve().parents[1]


def build_without_torch(hook: str, project: Path, folder: Path) -> subprocess.CompletedProcess[str]:
    program = (
        "import sys; sys.modules['torch'] = None; from setuptools import build_meta; "
        f"build_meta.{hook}({str(folder)!r})"
    )
    return subprocess.run([sys.executable, "-c", program], cwd=project, capture_output=True, text=True, timeout=120)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("archive")
    built = build_without_torch("build_sdist", PROJECT, folder)
    assert built.returncode == 0, built.stderr
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return next(path for path in folder.iterdir() if path.is_dir())


def test_it_has_the_librarys_version(unpacked: Path) -> None:
    assert unpacked.name == f"gpukit_torch-{gpukit_torch.__version__}"


def test_it_has_every_file_that_nvcc_reads(unpacked: Path) -> None:
    assert {path.name for path in (unpacked / "native").iterdir()} >= {
        path.name for path in (PROJECT / "native").glob("*.[ch]*")
    }
    sources = [f"native/{name}.cu" for name in ("attention_kernels", "gemm_half_bias", "measure_kernels")]
    subprocess.run(["nvcc", "-std=c++17", "-M", "-Igpukit/include", *sources], cwd=unpacked, check=True, timeout=120)


def test_a_wheel_without_pytorch_says_what_to_do(unpacked: Path, tmp_path: Path) -> None:
    built = build_without_torch("build_wheel", unpacked, tmp_path)
    assert built.returncode != 0
    assert "give pip --no-build-isolation" in built.stderr
