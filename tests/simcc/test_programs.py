"""Programs that were written for nvcc give the H100's output, and none gets by without one of its barriers."""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.cu"))
BARRIERS = [
    pytest.param(program, number, id=f"{program.stem}:{number}")
    for program in PROGRAMS
    for number, line in enumerate(program.read_text().splitlines(), 1)
    if re.fullmatch(r" *(__syncthreads|__syncwarp|block\.sync)\(\);", line)
]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_output_is_that_of_the_gpu(run, program):
    result = run(program.stem)
    assert result.returncode == 0, result.stderr
    assert result.stdout == program.with_suffix(".out").read_text()


@pytest.mark.parametrize(("program", "line"), BARRIERS)
def test_a_deleted_barrier_is_a_race_with_both_accesses(run, program, line):
    result = run(program.stem, skipped_line=line)
    assert result.returncode == 1
    assert "simcc: race on" in result.stderr
    assert len(re.findall(rf"{program.name}:\d+: .* by block \(.*\), thread \(", result.stderr)) == 2


def test_gpukits_kernels_raise_no_alarm(run):
    result = run("own_kernels")
    assert (result.returncode, result.stdout, result.stderr) == (0, "600\n", "")
