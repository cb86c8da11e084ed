"""gpukit's kernels and timing for PyTorch."""

import torch  # noqa: F401 (it loads the libraries that the native module needs)

from . import _native
from .measuring import compare, measure
from .models import accelerate
from .operators import addmm, attention, gemm, grouped_mm, linear, matmul, plan_gemm, quantize, scaled_mm, sum, swiglu
from .results import Comparison, Measurement, Ratio
from .timer import Timer

__version__ = _native.version

__all__ = [
    "Comparison",
    "Measurement",
    "Ratio",
    "Timer",
    "accelerate",
    "addmm",
    "attention",
    "compare",
    "gemm",
    "grouped_mm",
    "linear",
    "matmul",
    "measure",
    "plan_gemm",
    "quantize",
    "scaled_mm",
    "sum",
    "swiglu",
]
