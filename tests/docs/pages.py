"""Read the manual's pages: their examples, links and anchors."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md"), *ROOT.glob("examples/*/*.md")]
)

_MARK = re.compile(r"<!-- test: (skip|signature|exit|output-of|then)(?: (.+))? -->")
_FILE_NAME = re.compile(r"# (\w+\.(?:py|yaml))\n")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    """Of the opening fence."""
    language: str
    text: str
    marks: dict[str, str]
    """From the `<!-- test: ... -->` comments just above it, which CONTRIBUTING.md describes."""

    @property
    def place(self):
        return f"{name_of(self.page)}:{self.line}"

    @property
    def file_name(self):
        named = _FILE_NAME.match(self.text)
        return named and named[1]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    found, marks = [], {}
    for token in _tokens(page):
        if token.type == "html_block" and "test:" in token.content:
            mark = _MARK.fullmatch(token.content.strip())
            assert mark, f"{name_of(page)}:{token.map[0] + 1}: unknown mark"
            marks[mark[1]] = mark[2] or ""
            continue
        if token.type in ("fence", "code_block"):
            found.append(Block(page, token.map[0] + 1, token.info.strip(), token.content, marks))
        marks = {}
    return found


def links(page):
    inline = [child for token in _tokens(page) for child in token.children or ()]
    return [
        each.attrs.get("href") or each.attrs["src"] for each in inline if each.type in ("link_open", "image")
    ]


def anchors(page):
    """As GitHub makes them from headings."""
    found, tokens = [], _tokens(page)
    for position, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[position + 1].children)
            found.append(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
    return {f"{slug}-{found[:at].count(slug)}".removesuffix("-0") for at, slug in enumerate(found)}
