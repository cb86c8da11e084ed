"""The fit, on an H100's times and on times that the model has made from other constants."""

import csv
import dataclasses
import os
import random
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("scipy", reason="scripts/setup --tests installs SciPy")

from gpukit_fit import cli, regret
from gpukit_fit.comparisons import KERNELS, Comparison, read_comparisons
from gpukit_fit.fit import HELD
from gpukit_fit.model import Floats, Model, Table
from gpukit_fit.rates import HEADER, INCLUDE, read_rates

MEASURED = Path(__file__).parents[1] / "h100.csv"
Capture = pytest.CaptureFixture[str]


@pytest.fixture(scope="module")
def comparisons() -> list[Comparison]:
    return read_comparisons(MEASURED)


def retimed(model: Model, rates: Floats, comparison: Comparison) -> Comparison:
    """As on a card that follows the model with these constants."""
    times = model.estimate(rates, Table([comparison]))
    return dataclasses.replace(comparison, microseconds=dict(zip(comparison.microseconds, times, strict=True)))


def saved(file: Path, comparisons: Sequence[Comparison]) -> str:
    rows = [
        {**comparison.numbers, "clusters": " ".join(map(str, comparison.clusters))}
        | {
            f"plan_{place}": "{} {}x{} {}x{} {} {}".format(KERNELS[plan.kernel], *plan[1:-1])
            + " ping-pong" * plan.ping_pong
            for place, plan in enumerate(comparison.microseconds, 1)
        }
        | {f"microseconds_{place}": time for place, time in enumerate(comparison.microseconds.values(), 1)}
        for comparison in comparisons
    ]
    with file.open("w", newline="") as out:
        table = csv.DictWriter(out, list(max(rows, key=len)))
        table.writeheader()
        table.writerows(rows)
    return str(file)


def test_todays_constants_choose_well_on_an_h100(model: Model, comparisons: list[Comparison]) -> None:
    found = regret.summary([regret.judge(model, model.today, comparison) for comparison in comparisons])
    assert len(comparisons) >= 1000
    assert found["mean regret"] < 0.023
    assert found["95th percentile"] < 0.09
    assert found["choice not measured"] < 0.05


def test_regret_is_the_chosen_time_over_the_best_less_one(model: Model, comparisons: list[Comparison]) -> None:
    chosen, other = model.plans(model.today, comparisons[0])[:2]
    verdict = regret.judge(model, model.today, dataclasses.replace(comparisons[0], microseconds={other: 8, chosen: 10}))
    assert (verdict.regret, verdict.is_measured) == (0.25, True)
    assert not regret.judge(
        model, model.today, dataclasses.replace(comparisons[0], microseconds={other: 8})
    ).is_measured


def test_the_fit_learns_another_card_and_writes_its_constants(
    model: Model, comparisons: list[Comparison], tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: Capture
) -> None:
    # Drawn by name, so that a new constant leaves the others' changes as they are.
    changed = model.today * np.exp([random.Random(name).uniform(-0.6, 0.6) for name in model.names])
    made = [retimed(model, changed, comparison) for comparison in comparisons[:300]]
    before = (INCLUDE / HEADER).read_text(encoding="utf-8")
    (tmp_path / HEADER).parent.mkdir(parents=True)
    (tmp_path / HEADER).write_text(before, encoding="utf-8")
    monkeypatch.setattr(cli, "INCLUDE", tmp_path)

    files = [saved(tmp_path / "fit.csv", made[:150]), "--held-out", saved(tmp_path / "judge.csv", made[150:])]
    assert cli.main([*files, "--write"]) == 0
    today, fitted = map(float, re.findall(r"mean regret +(\S+)% +(\S+)%", capsys.readouterr().out)[0])
    assert today > 1
    assert fitted < today / 3

    after = (tmp_path / HEADER).read_text(encoding="utf-8")
    assert re.sub(r"= .*;", "", after) == re.sub(r"= .*;", "", before)
    assert all(read_rates(after)[name] == read_rates(before)[name] for name in HELD)
    written = np.array(list(read_rates(after).values()))
    assert np.mean([regret.judge(model, written, comparison).regret for comparison in made[150:]]) < today / 300


def test_no_fold_is_judged_on_a_size_that_it_was_fitted_to(
    model: Model, comparisons: list[Comparison], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(regret, "fit", lambda _, table: {comparison.size for comparison in table.comparisons})
    monkeypatch.setattr(regret, "judge", lambda _, seen, comparison: comparison.size in seen)
    assert regret.cross_validate(model, comparisons[:30] * 2) == [False] * 60


def test_bad_input_ends_with_its_cause(comparisons: list[Comparison], tmp_path: Path, capsys: Capture) -> None:
    for arguments, complaint in [
        ([str(tmp_path / "none.csv")], "none.csv: No such file"),
        ([saved(tmp_path / "few.csv", comparisons[:3] * 30)], "50 different shapes or more, but there are 3"),
        ([str(MEASURED), "--held-out", str(MEASURED)], "no shape that is left out"),
    ]:
        assert cli.main(arguments) == 2
        assert complaint in capsys.readouterr().err


def test_a_missing_compiler_is_named(monkeypatch: pytest.MonkeyPatch, capsys: Capture) -> None:
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert cli.main([str(MEASURED)]) == 2
    assert "no-such-compiler cannot compile" in capsys.readouterr().err


def test_a_plan_that_cannot_run_is_named(model: Model, comparisons: list[Comparison]) -> None:
    plan = next(iter(comparisons[1].microseconds))._replace(tile_n=100)
    with pytest.raises(cli.InputError, match=r"h100\.csv, line 3: .*x100.* cannot run"):
        model.estimate(
            model.today, Table([comparisons[0], dataclasses.replace(comparisons[1], microseconds={plan: 1})])
        )


def test_the_model_ranks_plans_as_the_program_that_measured_them(model: Model, tmp_path: Path) -> None:
    bench = os.environ.get("GPUKIT_BENCH_SIM") or pytest.skip("GPUKIT_BENCH_SIM does not name gpukit-bench-sim")
    subprocess.run([bench, "plans", "--output", tmp_path / "plans.csv"], check=True)
    simulated = read_comparisons(tmp_path / "plans.csv")
    assert len(simulated) == 10
    for comparison in simulated:
        assert list(comparison.microseconds) == model.plans(model.today, comparison)
