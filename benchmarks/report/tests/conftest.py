import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def bench() -> Path:
    """The program gpukit-bench-sim, which ctest names in GPUKIT_BENCH_SIM."""
    if "GPUKIT_BENCH_SIM" not in os.environ:
        pytest.skip("GPUKIT_BENCH_SIM does not name the program gpukit-bench-sim")
    return Path(os.environ["GPUKIT_BENCH_SIM"]).resolve()
