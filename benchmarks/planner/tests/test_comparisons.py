"""Reading the CSV."""

from pathlib import Path

import pytest
from gpukit_fit.comparisons import Comparison, Plan, read_comparisons

from gpukit_report.errors import InputError

CLEAN = (
    "multiprocessors,architecture,shared_bytes_per_block,l2_bytes,clusters,m,n,k,batches,a_is_k_major,a_alignment,"
    "a_batches,b_is_k_major,b_alignment,b_batches,c_alignment,plan_1,microseconds_1,plan_2,microseconds_2\n"
    "132,90,232448,52428800,132 66 39 30 22 17 15 15,512,768,4096,1,1,128,1,0,64,1,32,"
    "hopper 128x96 2x1 3 4,12.5,mma-sync 256x128 1x1 1 1,40\n"
    "132,90,232448,52428800,132 66 39 30 22 17 15 15,64,64,64,1,1,128,1,0,128,1,128,hopper 64x64 1x1 1 1,2.25,,\n"
)


def read(folder: Path, text: str) -> list[Comparison]:
    (folder / "plans.csv").write_bytes(text.encode())
    return read_comparisons(folder / "plans.csv")


def test_a_row_is_a_shape_with_its_plans(tmp_path: Path) -> None:
    first, second = read(tmp_path, CLEAN)
    assert first.size == (512, 768, 4096, 1)
    assert (first.numbers["b_alignment"], first.clusters[2]) == (64, 39)
    assert first.microseconds == {Plan(4, 128, 96, 2, 1, 3, 4): 12.5, Plan(2, 256, 128, 1, 1, 1, 1): 40}
    assert list(second.microseconds.values()) == [2.25]


def test_a_beta_and_ping_pong_are_read(tmp_path: Path) -> None:
    text = CLEAN.replace("c_alignment,", "c_alignment,reads_c,").replace(",hopper", ",1,hopper")
    first, _ = read(tmp_path, text.replace("3 4,", "1 1 ping-pong,"))
    assert (first.numbers["reads_c"], first.numbers["summing"]) == (1, 0)
    assert first.microseconds[Plan(4, 128, 96, 2, 1, 1, 1, ping_pong=True)] == 12.5


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",,\n", "\n") + ",,,\n\n",
        CLEAN.replace(",", ", ").replace("4096", "4096.0"),
        "\n".join(",".join(f'"{cell}"' for cell in reversed(line.split(","))) for line in CLEAN.splitlines()),
    ],
    ids=["BOM and CRLF", "CR", "short and empty rows", "blanks and a decimal point", "quoted and reordered"],
)
def test_a_spreadsheet_changes_nothing(tmp_path: Path, text: str) -> None:
    assert read(tmp_path, text) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (CLEAN, "", "one column named multiprocessors, and has 0"),
        (",", ";", "with commas between the columns"),
        (",k,", ",depth,", "one column named k, and has 0"),
        ("plan_2", "plan_1", "one column named plan_1, and has 2"),
        ("4096", "many", "line 2: k is 'many'"),
        ("4096", "0", "line 2: k is '0'"),
        ("4096", "4.096", "line 2: k is '4.096'"),
        ("512,768,4096", "2e9,2e9,2e9", "line 2: the shape is too large"),
        (" 15 15,64", ",64", "line 3: clusters is '132 66 39 30 22 17'"),
        ("2.25", "nan", "line 3: microseconds_1 is 'nan'"),
        ("2.25", "-1", "line 3: microseconds_1 is '-1'"),
        ("2.25", '"2,25"', "line 3: microseconds_1 is '2,25'"),
        (",40\n", ",40,5\n", "line 2: it has 21 cells"),
        ("mma-sync", "cutlass", "line 2: plan_2 is 'cutlass"),
        ("hopper 64x64 1x1 1 1,2.25", ",", "line 3: it has no plan"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(tmp_path: Path, old: str, new: str, complaint: str) -> None:
    with pytest.raises(InputError, match=r"plans\.csv") as failure:
        read(tmp_path, CLEAN.replace(old, new))
    assert complaint in str(failure.value)
