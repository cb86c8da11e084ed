"""What a suite file may say, and how a mistake in one is refused."""

import json

import pytest
from conftest import Bench

SUITE = "version: 1\ncases:\n  - echo:\n      type: fp16\n      size: [64MiB, 1KiB]\n"


def points(bench: Bench, suite: str | bytes, *options: str) -> list[str]:
    status, output = bench.call("list", suite, "--json", "list.json", *options)
    assert status == 0, output
    rows = json.loads((bench.folder / "list.json").read_text())["results"]
    return [f"{row['case']} {row['point']}".replace(" count=1", "").strip() for row in rows]


@pytest.mark.parametrize(
    "suite",
    [
        SUITE,
        "\ufeff" + SUITE.replace("\n", "\r\n"),
        SUITE.encode("utf-16"),
        SUITE.upper(),
        "# a\u00a0comment\n" + SUITE,
        "---\n" + SUITE + "---\n",
        "cases: [planted/echo: {size: [67108864, '1 kib', 2^26], type: FP16}]",
        "cases:\n- echo: &base {type: fp16, size: 64MiB}\n- echo: {<<: *base, size: 1024}",
    ],
)
def test_ways_to_write_one_suite(bench: Bench, suite: str | bytes) -> None:
    assert points(bench, suite) == ["echo type=fp16 size=64MiB", "echo type=fp16 size=1KiB"]


@pytest.mark.parametrize(
    ("typed", "sizes"),
    [
        ("[1.5GiB, 2 MB, 1e3, 1_001, 3Ki, 7B, 2.5e+2]", "1536MiB 2000000B 1000B 1001B 3KiB 7B 250B"),
        ("{from: 1KiB, to: 5KiB}", "1KiB 2KiB 4KiB"),
        ("[{from: 1, to: 100, times: 10}, {from: 1KiB, to: 3KiB, step: 1KiB}]", "1B 10B 100B 1KiB 2KiB 3KiB"),
    ],
)
def test_sizes_and_ranges(bench: Bench, typed: str, sizes: str) -> None:
    assert points(bench, f"cases: [echo: {{size: {typed}}}]") == [f"echo type=fp32 size={s}" for s in sizes.split()]


def test_a_range_ends_at_the_largest_number(bench: Bench) -> None:
    assert len(points(bench, "cases: [echo: {size: 1, count: {from: 1, to: 9223372036854775807}}]")) == 63


def test_groups_and_filters(bench: Bench) -> None:
    echoes = ["echo type=fp32 size=1KiB", "echo type=fp32 size=2KiB"]
    assert points(bench, "cases: [planted, echo]") == [*echoes, "rejected", "trouble how=fine"]
    assert points(bench, "cases: [planted]", "--filter", "Echo,*/rej*") == [*echoes, "rejected"]
    assert "did you mean 'echo'?" in bench.call("run", "cases: [planted]", "--filter", "echo", "ecko")[1]
    assert "'echo' is not in the suite" in bench.call("run", "cases: [trouble]", "--filter", "echo")[1]


@pytest.mark.parametrize(
    "line",
    [
        "\u00a0\u00a0- echo",
        "-\u00a0echo",
        "- echo:\u00a0{size: 1}",
        "name:\u00a0x\nseed: 1",
        "- echo: {size: 64\u00a0MiB}",
    ],
)
def test_a_no_break_space_is_named(bench: Bench, line: str) -> None:
    status, output = bench.call("list", f"cases:\n{line}\n")
    assert status == 1
    assert "line 2 has a no-break space" in output


def sized(size: str) -> str:
    return f"cases:\n- trouble\n- echo:\n    size: {size}\n"


def alias_bomb() -> str:
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))


MISTAKES = [
    ("", "1: a suite is a map"),
    ("name: x", "1: the key 'cases' is missing"),
    ("cases: []", "1: cases has to be a list"),
    ("version: 2\nfuture: x", "1: the suite has version 2"),
    ("cases: [echo]\r\nsede: 1", "2: unknown key 'sede'; did you mean 'seed'?"),
    ("cases: [echo]\nmode: steam", "2: unknown mode 'steam'; did you mean 'stream'?"),
    ("cases: [echo]\nmode:\n\n\nseed: 1", "2: mode has no value"),
    ("cases:\n- echo\n- truble", "3: unknown case 'truble'; did you mean 'trouble'?"),
    ("cases:\n- echo:\n    sise: 1", "3: unknown echo parameter 'sise'; did you mean 'size'?"),
    ("cases:\n- echo:\n    type:\n    - fp32\n    - f16", "5: unknown type 'f16'; did you mean 'fp16'?"),
    ("cases:\n- echo:\n  size: 1", "3: an entry names one case and indents"),
    ("cases:\n- planted: {size: 1}", "2: planted is a group"),
    ("cases:\n- echo:\n    size: 1\n    Size: 2", "4: 'Size' is given twice, first on line 3"),
    ("cases: [echo]\n---\ncases: [echo]", "3: there is more after the end"),
    (",", "1: there is more after the end"),
    ("cases: [echo] # all\rseed: 5\r", "1: the lines end with CR alone"),
    ("cases:\n\t- echo", "2: this is not YAML"),
    ("cases: &self [*self]", "1: an alias stands inside what it refers to"),
    ("cases: " + "[" * 30000, "1: this is nested deeper than the limit of 16"),
    (alias_bomb(), "5: with its aliases expanded, the file is over the limit of 20000"),
    ("name: " + "x" * 201, "1: a value is longer than the limit of 200"),
    ("cases: [echo]\n" + "#" * 65536, "1: the file is larger than the limit of 64 KiB"),
    (
        "cases: [&a {echo: {size: {from: 1, to: 2000, step: 1}}}" + ", *a" * 1400 + "]",
        "1: this takes the suite over the limit of 20000 repeated points",
    ),
    (sized("64M"), "4: size: '64M' is ambiguous"),
    (sized("[1,024]"), "4: size: '024' starts with a zero"),
    (sized("1,5 GiB"), "4: size: '1,5 GiB' is not a size"),
    (sized("1 2"), "4: size: '1 2' is not a size"),
    (sized("-1"), "4: size is -1, but has to be 1B"),
    (sized("1-8"), "4: size: '1-8' is not one number; a range is {from: 1, to: 8}"),
    (sized("64.000"), "4: size: '64.000' is ambiguous"),
    (sized("0.3KiB"), "4: size: '0.3KiB' is not a whole number"),
    (sized("2^64"), "4: size: '2^64' is too large"),
    (sized("9223372036854775808"), "4: size: '9223372036854775808' is too large"),
    (sized("2TiB"), "4: size is 2TiB, but has to be 1B to 1TiB"),
    (sized("[]"), "4: size has no value"),
    (sized("{from: 8, to: 1}"), "4: the range runs backwards"),
    (sized("{from: 1, to: 8, times: 1}"), "4: times is 1, but has to be 2"),
    (sized("{from: 1, to: 1TiB, step: 1}"), "4: this takes the suite over the limit of 2000 points"),
    (sized("{from: 1, to: 2000, step: 1}"), "3: this takes the suite over the limit of 2000 points"),
    (sized("&r {from: 1, to: 999, step: 1}\n    count: *r"), "3: this takes the suite over the limit of 2000 points"),
]


@pytest.mark.parametrize(("suite", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_refused_before_anything_runs(bench: Bench, suite: str, message: str) -> None:
    status, output = bench.call("run", suite)
    assert status == 1
    assert output.startswith(f"error: suite.yaml:{message}")
    assert not (bench.folder / "report").exists()
