"""The command, installed and moved, on files as people save them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    work = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "-S", ROOT, "-B", work / "build", "-DGPUKIT_BUILD_PROGRAMS=OFF"], check=True)
    subprocess.run(["cmake", "--install", work / "build", "--prefix", work / "first"], check=True)
    return (work / "first").rename(work / "moved elsewhere")


@pytest.fixture
def simcc(prefix, tmp_path):
    def run(*arguments):
        command = [prefix / "bin/gpukit-simcc", "-ccbin", os.environ["GPUKIT_CXX"], *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_several_files_build_with_nvccs_flags(simcc, tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers/fill.cuh").write_text(
        "template <class T> __global__ void fill(T* to) {\n  to[threadIdx.x] = VALUE;\n}\n"
        "inline void fill_on_gpu(int* to, int count) { fill<<<1, count>>>(to); }\n"
    )
    # As an editor on Windows saves it.
    kernels = '#include "fill.cuh"\r\n// gr\xf6\xdfer\r\nvoid run(int* to, int count) { fill_on_gpu(to, count); }\r\n'
    (tmp_path / "kernels.cu").write_bytes(b"\xef\xbb\xbf" + kernels.encode("latin-1"))
    (tmp_path / "count.c").write_text("int count(int class) { return 3 + class; }\n")
    (tmp_path / "main.cpp").write_text(
        '#include <cuda_runtime.h>\nextern "C" int count(int);\nvoid run(int*, int);\n'
        "int main(int words, char**) {\n"
        '  int* to; cudaMallocManaged(&to, 16); run(to, count(words)); printf("%d", to[3]); }'
    )
    flags = ["-O3", "-std=c++14", "-gencode", "arch=compute_80,code=sm_80", "-lineinfo", "-Xcompiler", "-Wall,-Wextra"]
    compiled = simcc(*flags, "-I", "my headers", "-DVALUE=SEVEN,SEVEN=7", "-dc", "-MD", "kernels.cu")
    assert (compiled.returncode, compiled.stderr) == (0, "")
    assert (tmp_path / "kernels.d").read_text().startswith("kernels.o:")
    assert simcc("-dlink", "kernels.o", "-o", "link.o").returncode == 0
    linked = simcc(
        "--use_fast_math", "main.cpp", "count.c", "kernels.o", "link.o", "-lcudart", "-lm", "-o", "app", "-run"
    )
    assert (linked.returncode, linked.stdout, linked.stderr) == (0, "7", "")
    overrun = subprocess.run(["./app", "more"], cwd=tmp_path, capture_output=True, text=True)
    assert "\n  my headers/fill.cuh:2: write of 4 bytes by block (0, 0, 0), thread (4, 0, 0)" in overrun.stderr


def test_the_installed_package_has_the_function(prefix, tmp_path):
    (tmp_path / "app.cu").write_text(
        '__global__ void say() { printf("%d", warpSize); }\nint main() { say<<<1, 1>>>(); }'
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nfind_package(gpukit REQUIRED)\n"
        "add_executable(app app.cu)\ngpukit_simcc(app VENDOR iluvatar)\n"
    )
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={os.environ['GPUKIT_CXX']}"]
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build", *options], check=True)
    subprocess.run(["cmake", "--build", tmp_path / "build"], check=True)
    assert subprocess.check_output([tmp_path / "build/app"], text=True) == "64"


def test_the_readmes_report_is_real(simcc, tmp_path):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    source, report = re.search(r"```cuda\n(.*?)```.*?\n\$ scripts/simcc .*?\n(.*?)```", readme, re.DOTALL).groups()
    (tmp_path / "reverse.cu").write_text(source)
    result = simcc("reverse.cu", "-run")
    assert (result.returncode, result.stderr) == (1, report)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('__device__ void f() { asm volatile("bar.sync 0;"); }', "app.cu:2: simcc does not support inline PTX"),
        ("__global__ void f(cudaTextureObject_t);", "app.cu:2: simcc does not support textures"),
        ("#include <cublas_v2.h>", "app.cu:2: simcc does not support cuBLAS"),
        ("#include <thrust/sort.h>", "app.cu:2: simcc does not support Thrust"),
        ("void f() { <<<1, 1>>>(); }", "app.cu:2: this launch is not of the form"),
        ("void f() { f<<<1, 1>>(); }", "app.cu:2: this launch is not of the form"),
        ("void f() { __shared__ int x = 0; }", "app.cu:2: a __shared__ declaration needs"),
    ],
)
def test_what_is_not_supported_is_one_error(simcc, tmp_path, source, message):
    (tmp_path / "app.cu").write_text(f"\n{source}\n")
    result = simcc("-c", "app.cu")
    assert result.returncode == 1
    assert result.stderr.startswith(f"simcc: error: {message}")
    assert result.stderr.count("\n") == 1
    assert not (tmp_path / "app.o").exists()


def test_the_compilers_errors_keep_their_lines(simcc, tmp_path):
    (tmp_path / "app.cu").write_text(
        "#include <cooperative_groups.h>\n"
        "__global__ void wait() {\n  __shared__ int\n    a[4];\n  cooperative_groups::this_grid().sync();\n}\n"
    )
    stderr = simcc("-c", "app.cu").stderr
    assert stderr.count(": error:") == 1
    assert "app.cu:5:" in stderr
    assert "simcc does not support a grid-wide sync" in stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no input files"),
        (["missing.cu"], "there is no file missing.cu"),
        (["app.cu", "--vendor", "intel"], "there is no vendor intel; the vendors are nvidia"),
        (["app.cu", "-ptx"], "does not know the flag -ptx"),
        (["app.cu", "-o"], "-o needs a value"),
        (["app.cu", "-o", "./app.cu"], "would overwrite the input"),
        (["app.cu", "-lcublas"], "does not support cuBLAS"),
    ],
)
def test_a_wrong_command_names_its_cause(simcc, tmp_path, arguments, message):
    (tmp_path / "app.cu").write_text("int main() {}\n")
    result = simcc(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert (tmp_path / "app.cu").read_text() == "int main() {}\n"
