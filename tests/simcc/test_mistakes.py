"""Each mistake ends the program with its kind and the user's lines."""

import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
REPORTS = {
    "later_thread_writes": r"race on shared memory.*neighbours.*read by .*\(20, 0, 0\).*called at.*\(40, 0, 0\)",
    "earlier_thread_writes": r"race on shared memory.*write by .*\(40, 0, 0\).*read by .*\(60, 0, 0\).*in step",
    "hidden_reader": r"race on shared memory.*read by .*\(3, 0, 0\).*write by .*\(63, 0, 0\)",
    "volatile_warp": "race on shared memory.*need not run in step",
    "shuffle_is_no_barrier": "race on shared memory",
    "global_race": "race on global memory",
    "variable_race": r"race on global memory.*block \(0, 0, 0\).*block \(1, 0, 0\).*two blocks",
    "between_blocks": "race on global memory in kernel by_block.*write by.*write by",
    "no_fence": "race on global memory.*No fence",
    "block_fence": "race on global memory.*No fence",
    "read_beside_atomics": "race on global memory.*read by.*atomic",
    "read_before_add": "race on global memory.*at byte 0 of an allocation",
    "plain_flag": "race on global memory",
    "unsigned_index": "out of bounds.*unsigned index",
    "host_pointer_in_struct": "access to host memory",
    "host_pointer_in_table": "access to host memory",
    "host_memcpy": "the host touches device memory",
    "unwritten_copy": "read of global memory that nothing wrote",
    "no_wait_for_copy": "read of shared memory that nothing wrote",
    "ended_lane": "reads lane 20, which is in its mask",
    "other_width": "race on global memory",
    "past_the_end": "out of bounds.*write of 4 bytes.*at byte 256 of an allocation of 256 bytes",
    "before_the_start": "out of bounds.*at byte -4 of",
    "freed": "out of bounds.*a freed allocation",
    "null": "out of bounds.*null",
    "past_shared": "out of bounds.*at byte 4096 of a __shared__ variable of 4096 bytes",
    "past_dynamic": "out of bounds.*dynamic shared memory, which has 16 bytes",
    "past_local": r"out of bounds.*index is 4.*int \[4\]",
    "past_variable": r"out of bounds.*index is 8.*int \[8\]",
    "misaligned": "misaligned access.*aligned to 8 bytes",
    "host_pointer": "argument 1 points to host memory",
    "host_access": "the host touches device memory",
    "long_copy": "copy out of bounds.*at byte 4 of an allocation of 256 bytes",
    "unwritten_global": "read of global memory that nothing wrote",
    "unwritten_managed": "read of global memory that nothing wrote",
    "unwritten_atomic": r"read of shared memory that nothing wrote.*atomic.*block \(1, 0, 0\)",
    "unwritten_wmma": "read of shared memory that nothing wrote",
    "divergent_barrier": r"thread \(40, 0, 0\): divergent barrier",
    "wrong_mask": "misses lane 16",
    "absent_lane": "lanes that never join it",
    "assertion": r"failed assertion.*thread \(5, 0, 0\).*threadIdx.x != 5",
    "grid_barrier": "endless wait.*grid-wide sync",
}
ON_64_LANES = {
    "half_of_64_lanes": "a 32-bit mask covers half",
    "ballot_of_64_lanes": "cut to 32 bits",
    "shift_on_64_lanes": "shifted by 32.*64 lanes",
}


def check_report(result, file, mistake, pattern):
    marked = {
        number
        for number, line in enumerate((HERE / file).read_text().splitlines(), 1)
        if mistake in line.partition("// at ")[2].split()
    }
    reported = {int(number) for number in re.findall(rf"{file}:(\d+)", result.stderr)}
    assert result.returncode == 1
    assert re.search(pattern, result.stderr, re.DOTALL), result.stderr
    assert marked
    assert marked <= reported, result.stderr


@pytest.mark.parametrize(("mistake", "pattern"), REPORTS.items(), ids=REPORTS)
def test_a_mistake_is_reported(run, mistake, pattern):
    check_report(run("mistakes", mistake), "mistakes.cu", mistake, pattern)


def test_what_a_kernel_allocates_is_not_the_hosts(run):
    result = run("mistakes", "kernels_pointer_in_table")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_race_in_a_kernel_on_the_tiles_has_the_users_line(run):
    check_report(run("own_kernels", "race"), "own_kernels.cu", "same_tile", "race on global memory")


def test_an_assumed_warp_size_is_reported_under_another_vendor(run, tmp_path):
    program = tmp_path / "mistakes"
    simcc = [HERE / "../../scripts/simcc", "-ccbin", os.environ["GPUKIT_CXX"]]
    subprocess.run([*simcc, "--vendor", "metax", HERE / "mistakes.cu", "-o", program], check=True)
    for mistake, pattern in ON_64_LANES.items():
        assert run("mistakes", mistake).returncode == 0
        check_report(
            subprocess.run([program, mistake], capture_output=True, text=True), "mistakes.cu", mistake, pattern
        )
