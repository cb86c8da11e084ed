import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def run():
    """Runs a program that CMake has built with gpukit_simcc."""

    def run_program(name, *arguments, skipped_line=0):
        program = Path(os.environ["GPUKIT_TEST_PROGRAMS"]) / f"simcc-{name}"
        environment = os.environ | {"SKIPPED_LINE": str(skipped_line)}
        return subprocess.run([program, *arguments], capture_output=True, text=True, env=environment, timeout=120)

    return run_program
