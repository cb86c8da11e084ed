"""Links lead somewhere, and what is said twice agrees."""

import re
from pathlib import Path

import pytest
from manual import ROOT, anchor, blocks, links, pages, prose

ENGLISH = ROOT / "README.md"
CHINESE = ROOT / "README.zh-CN.md"
NUMBER = r"\d+(?:\.\d+)?"


def is_broken(page: Path, link: str) -> bool:
    path, _, fragment = link.partition("#")
    target = page.parent / path if path else page
    if not target.exists():
        return True
    return bool(fragment) and fragment not in map(anchor, re.findall(r"^#+ (.*)", prose(target), re.MULTILINE))


@pytest.mark.parametrize("page", pages(), ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_and_their_anchors_exist(page: Path) -> None:
    assert [link for link in links(page) if "://" not in link and is_broken(page, link)] == []


def test_every_page_can_be_reached() -> None:
    linked = {(page.parent / link.partition("#")[0]).resolve() for page in pages() for link in links(page)}
    linked |= {folder / "README.md" for folder in linked}
    assert [page for page in pages() if page not in linked] == []


def test_both_languages_have_the_same_code() -> None:
    def code(page: Path) -> list[str]:
        return [re.sub(r" +# .*", "", block.text) for block in blocks(page)]  # a script's comments are translated

    assert code(CHINESE) == code(ENGLISH)


def test_both_languages_have_the_same_figures_line_by_line_in_tables() -> None:
    def figures(page: Path) -> list[list[str]]:
        rows = re.findall(r"^\|.*", prose(page), re.MULTILINE)
        return [*(re.findall(NUMBER, row) for row in rows), sorted(re.findall(NUMBER, prose(page)))]

    assert figures(CHINESE) == figures(ENGLISH)


def test_both_languages_have_the_same_links_after_those_to_each_other() -> None:
    assert links(ENGLISH) == [CHINESE.name, *links(CHINESE)[1:]]
    assert links(CHINESE)[0] == ENGLISH.name


def test_the_headline_figures_are_the_measured_ones() -> None:
    text = prose(ROOT / "docs/measurements.md")
    sections = {
        anchor(title): re.split(rf"^#{{2,{len(level)}}} ", rest, maxsplit=1, flags=re.MULTILINE)[0]
        for level, title, rest in re.findall(r"^(#{2,3}) ([^\n]*)(?=(.*))", text, re.MULTILINE | re.DOTALL)
    }
    rows = re.findall(r"^\|.*measurements\.md#([\w-]+)\)[^|]*\|[^|]*\|(.*)", prose(ENGLISH), re.MULTILINE)
    assert rows
    for section, headlines in rows:
        in_bold = re.findall(rf"\*\*({NUMBER})\*\*", sections[section])
        for headline, measured in zip(re.findall(NUMBER, headlines), in_bold, strict=True):
            rounding = 0.5001 * 10 ** -len(headline.partition(".")[2])
            assert abs(float(measured) - float(headline)) <= rounding, f"{section}: {in_bold}"
