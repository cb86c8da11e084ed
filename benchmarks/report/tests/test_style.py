from pathlib import Path
from xml.etree import ElementTree

import pytest

from gpukit_report import style
from gpukit_report.errors import InputError


def test_names_stay_text() -> None:
    name = r"$\nosuch{$ <b>&amp; 天垓"
    figure, axes = style.new_chart(name, "size", "rate")
    axes.loglog([1024, 1 << 20], [10, 1000])
    style.label_log_axis(axes.xaxis, as_bytes=True)
    style.label_log_axis(axes.yaxis)
    texts = set(ElementTree.fromstring(style.render(figure, "svg")).itertext())
    assert {name, "1,000"} <= texts
    assert any(text.endswith(" KiB") for text in texts)


def test_save_makes_folders_and_leaves_nothing_else(tmp_path: Path) -> None:
    figure, _ = style.new_chart("title", "x", "y", (1, 1))
    style.save(figure, tmp_path / "new" / "chart.png")
    assert [path.read_bytes()[:4] for path in (tmp_path / "new").iterdir()] == [b"\x89PNG"]
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(InputError, match="not a regular file"):
        style.save(figure, tmp_path / "folder.png")
