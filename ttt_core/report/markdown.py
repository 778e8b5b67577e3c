"""Jupyter's Markdown as HTML, with each formula kept as TeX inside a <tex> element."""

import re
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_block_dollar

from ttt_core.errors import InputError


def _formula(_renderer: Any, tokens: list[Token], at: int, _options: Any, _env: Any) -> str:
    token = tokens[at]
    labels = re.findall(r"\\label\{(.*?)\}", token.content)
    anchors = "".join(f'<a id="{escape(label)}"></a>' for label in labels)
    tex = escape(re.sub(r"\\label\{.*?\}", "", token.content))
    return f"{anchors}<tex{'' if token.type == 'math_inline' else ' display'}>{tex}</tex>"


def _formula_block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """The plug-in's rule, less the lines with text after a formula, which it would swallow."""
    line = state.src[state.bMarks[first] : state.eMarks[first]].strip()
    return "$$" not in line[2:-2] and math_block_dollar(False)(state, first, last, silent)


_PARSER = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "strikethrough", "smartquotes"])
    # With no digit allowed after the closing dollar sign, "$5 or $6" stays text.
    .use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    .use(amsmath_plugin)
)
_PARSER.block.ruler.at("math_block", _formula_block)
for _kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
    _PARSER.add_render_rule(_kind, _formula)


def to_html(markdown: str) -> str:
    tokens, lines = _PARSER.parse(markdown), markdown.split("\n")
    for token in tokens:
        if token.type == "table_open" and token.map:
            _check_table(lines[token.map[0] : token.map[1]])
        texts = [part.content for part in token.children or () if part.type == "text"]
        if "$$" in token.content and any("$$" in text for text in texts):
            raise InputError("A $$ formula isn't closed, or needs a blank line before it.")
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _check_table(rows: list[str]) -> None:
    """Markdown drops the cells that a row has too many, and says nothing."""
    widths = [len(re.split(r"(?<!\\)\|", row.strip("> \t").removeprefix("|").removesuffix("|")))
              for row in rows]  # fmt: skip
    for row, width in zip(rows, widths, strict=True):
        if width > widths[1]:
            raise InputError(
                f"This table row has more cells than the heading: {row.strip()}\n"
                r"Write a bar inside a cell as \| in text, or as \mid in a formula."
            )
