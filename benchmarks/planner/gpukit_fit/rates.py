"""The constants as rates.hpp spells them."""

import re
from collections.abc import Mapping
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[3] / "include"
HEADER = Path("gpukit/gemm/plan/rates.hpp")
CONSTANT = re.compile(r"^inline constexpr double (\w+) = ([\d.e+-]+);", re.MULTILINE)


def read_rates(header: str) -> dict[str, float]:
    return {name: float(value) for name, value in CONSTANT.findall(header)}


def spelled(value: float) -> str:
    """With three digits, which is more than a fit can tell."""
    if 0.01 <= value < 1000:
        return f"{value:.3g}"
    digits, exponent = f"{value:.2e}".split("e")
    return f"{digits}e{int(exponent)}"


def with_values(header: str, rates: Mapping[str, float]) -> str:
    def declaration(old: re.Match[str]) -> str:
        name = old[1]
        return old[0] if rates[name] == float(old[2]) else f"inline constexpr double {name} = {spelled(rates[name])};"

    return CONSTANT.sub(declaration, header)


def made_mutable(header: str) -> str:
    """The constants become variables, whose addresses the C array `rates` holds in order."""
    addresses = ", ".join(f"&gpukit::detail::cost::rate::{name}" for name in read_rates(header))
    return CONSTANT.sub(r"inline double \1 = \2;", header) + f'extern "C" {{ double* rates[] = {{{addresses}}}; }}\n'
