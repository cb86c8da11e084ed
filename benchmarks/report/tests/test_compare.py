from collections.abc import Callable
from pathlib import Path

import pytest
from samples import Document, document, write

from gpukit_report.cli import main

Compare = Callable[..., tuple[int, str]]


@pytest.fixture
def compare(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Compare:
    def call(old: Document, new: Document, *options: str) -> tuple[int, str]:
        status = main(["compare", write(tmp_path / "old.json", old), write(tmp_path / "new.json", new), *options])
        return status, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("speed", "status", "verdict"),
    [
        (0.99, 0, "0 regressions, 0 improvements, 6 unchanged"),
        (1 / 1.05, 1, "5 regressions, 0 improvements, 1 unchanged"),
        (1.05, 0, "0 regressions, 5 improvements, 1 unchanged"),
    ],
)
def test_rates_and_latencies_change_in_their_own_directions(
    compare: Compare, speed: float, status: int, verdict: str
) -> None:
    found, output = compare(document(), document(speed=speed))
    assert (found, output.splitlines()[-1]) == (status, verdict)


def test_a_regression_is_named_with_what_changed(compare: Compare) -> None:
    new = document()
    new["results"][1] |= {"value": 1900, "median_megahertz": 1200}
    line = "-5.0%  copy size=1073741824: 2,000 -> 1,900 GB/s (noise 4.0%, clock 1500 -> 1200 MHz)"
    assert line in compare(document(), new)[1]
    assert compare(document(), new, "--tolerance", "6")[0] == 0


@pytest.mark.parametrize("doubt", [{"precision": 0.03}, {"precision": None}, {"includes_host_time": True}])
def test_a_noisy_figure_needs_a_larger_change(compare: Compare, doubt: dict[str, object]) -> None:
    new = document()
    new["results"][1] |= {"value": 1900} | doubt
    assert compare(document(), new)[0] == 0
    new["results"][1]["value"] = 1000
    assert compare(document(), new)[0] == 1


@pytest.mark.parametrize("status", ["failed", "skipped", "build_failure"])
def test_losing_a_figure_is_a_regression_once(compare: Compare, status: str) -> None:
    new = document()
    new["results"][0] |= {"status": status, "reason": "the cause"}
    found, output = compare(document(), new)
    assert found == 1
    assert "fma type=fp32: the cause" in output
    assert compare(new, new)[0] == 0


def test_a_filtered_run_passes_and_a_stopped_one_does_not(compare: Compare) -> None:
    new = document()
    del new["results"][0]
    status, output = compare(document(), new)
    assert status == 0
    assert "1 figure only in OLD, of fma" in output
    new["summary"]["points_finished"] = 4
    assert compare(document(), new)[0] == 1


def test_what_cannot_be_compared(compare: Compare) -> None:
    status, output = compare(document(), document(simulated=True))
    assert status == 2
    assert "new.json is from the simulator" in output
    status, output = compare(document(), document() | {"results": []})
    assert status == 2
    assert "no figure in common" in output


def test_folders_pair_up_by_card(tmp_path: Path) -> None:
    folders = ["compare", str(tmp_path / "old"), str(tmp_path / "new")]
    write(tmp_path / "old/1.json", document(host="slow", speed=0.5))
    write(tmp_path / "old/2.json", document(host="fast"))
    write(tmp_path / "new/1.json", document(host="fast"))
    assert main(folders) == 1
    write(tmp_path / "new/2.json", document(host="slow", speed=0.5))
    assert main(folders) == 0


def test_a_file_against_its_own_folder(tmp_path: Path) -> None:
    write(tmp_path / "1.json", document())
    assert main(["compare", str(tmp_path), write(tmp_path / "2.json", document(speed=0.9))]) == 1


def test_a_folder_that_holds_only_the_baseline_does_not_pass(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    baseline = write(tmp_path / "baseline.json", document())
    assert main(["compare", baseline, str(tmp_path)]) == 2
    assert main(["compare", str(tmp_path), baseline]) == 2
    assert capsys.readouterr().err.count(f"holds no run but {baseline} itself") == 2
