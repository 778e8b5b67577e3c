"""Whatever its width, all ink is inside the margins, no type is under 5 pt, and nothing is lost."""

import io
import re
from unittest.mock import patch

import numpy as np
import pytest
import typst
from hypothesis import example, given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell
from PIL import Image
from typeset.exported import Alone, Exported, printed, shown

MARGIN = 71  # points, less one for the edges of the pixels
EXAMPLES = settings(max_examples=25)


def drawn(make, *cells, **how):
    """What `make` typesets, and its pages as pictures with a pixel to a point."""
    real, pages = typst.compile_with_warnings, []

    def also_drawn(source, **given):
        if given["sys_inputs"]["target"] == "pdf":
            made = real(source, **given | {"format": "png", "ppi": 72})[0]
            pages[:] = made if isinstance(made, list) else [made]
        return real(source, **given)

    with patch.object(typst, "compile_with_warnings", also_drawn):
        return make(*cells, **how), pages


def faults(made, pages):
    found = set()
    for png in pages:
        ink = np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 200
        middle = ink.shape[1] // 2
        ink[-MARGIN:, middle - 12 : middle + 12] = False  # the page's number
        ink[MARGIN:-MARGIN, MARGIN:-MARGIN] = False
        if ink.any():
            found.add("ink in a margin")
    sizes = []

    def visit(operator, arguments, outer, inner):
        if operator == b"Tf":
            sizes.append(float(arguments[1]))
        elif operator in (b"Tj", b"TJ"):
            if sizes[-1] * abs(outer[0] * inner[0]) < 5:
                found.add("small type")
            if not 0 < outer[4] + inner[4] * outer[0] < made.pdf.pages[0].mediabox.width:
                found.add("text off the paper")

    for page in made.pdf.pages:
        page.extract_text(visitor_operand_before=visit)
    return found


def assert_fits(*cells, make=Alone, marks=0):
    """Each § in the cells stands for something that must reach the page."""
    how = {"with_html": False} if make is Alone else {}
    made, pages = drawn(make, *cells, **how)
    assert faults(made, pages) == set()
    assert "Not typeset" not in made.text
    assert made.text.count("§") >= marks
    return made


def repeated(forms, most):
    return st.builds(lambda form, times: form * times, st.sampled_from(forms), st.integers(1, most))


# In these, ¤ is any other formula.
TERMS = [
    "x + ",
    "W M ",
    r"a_{i_j}^2 - ",
    r"\sin(q) ",
    "1.2345, ",
    r"\qquad ",
    r"\text{some words }",
]
FORMULAS = [
    "¤ = ¤", r"\frac{¤}{¤}", r"\sqrt{¤}", r"\left(¤\right)^{2}", "e^{¤}", r"\sum_{¤} ¤",
    r"\left[\begin{matrix}¤ & ¤ \\ ¤ & ¤\end{matrix}\right]", r"\overline{¤}", r"\hat{¤}",
    r"\begin{aligned}¤ &= ¤ \\ &= ¤\end{aligned}", r"\begin{cases}¤ & ¤\end{cases}",
    r"\begin{array}{l|r}¤ & ¤\end{array}", r"\underbrace{¤}_{¤}", r"\boxed{¤}", r"\binom{¤}{¤}",
    r"{\color{red} ¤}", r"{\tiny ¤}", r"\mathbf{¤}",
]  # fmt: skip
formulas = st.recursive(
    repeated(TERMS, 40).map(lambda tex: tex + r"\text{§}"),
    lambda inner: st.builds(
        lambda form, parts: re.sub("¤", lambda _: parts.pop(), form),
        st.sampled_from(FORMULAS),
        st.lists(inner, min_size=4, max_size=4).map(list),
    ),
    max_leaves=12,
)
PLACES = [
    "¤", "Some words, then ¤, and more.", "- a\n  - b\n    1. ¤", "> > ¤",
    "## ¤", "a[^n]\n\n[^n]: ¤",
    "| a | b |\n|-|-|\n| ¤ | " + "many words " * 30 + "|", '<div class="alert">\n\n¤\n\n</div>',
    '<div dir="rtl">\n\nאחת ¤\n\n</div>',
]  # fmt: skip
runs = repeated(
    ["W", "i", "m7", "a&nbsp;", "**a**b", "`code`,", "`W`", ". ", "( ", "Щ", "<sub>a</sub>b", "a/"],
    150,
)


@EXAMPLES
@given(formulas, st.sampled_from(["$", "$$"]), st.sampled_from(PLACES), st.booleans())
def test_formulas(tex, dollars, place, is_report):
    cell = place.replace("¤", f"{dollars}{tex}{dollars}")
    assert_fits(cell, make=Exported if is_report else Alone, marks=tex.count("§"))


@EXAMPLES
@given(st.integers(1, 3), st.integers(1, 14), repeated(["1.5", r"\cos(q_1) ", "x^2 + "], 6))
@example(60, 1, "x")
def test_sympys_matrices(rows, columns, entry):
    body = r"\\".join(["&".join([entry + r"\text{§}"] * columns)] * rows)
    tex = rf"$\displaystyle \left[\begin{{matrix}}{body}\end{{matrix}}\right]$"
    assert_fits(
        shown({"text/latex": tex, "text/plain": "§" * rows * columns}), marks=rows * columns
    )


@EXAMPLES
@given(runs, st.sampled_from(PLACES))
def test_text(run, place):
    assert_fits(place.replace("¤", f"a{run}§"), marks=1)


@EXAMPLES
@given(
    st.lists(
        repeated(
            ["W", "word ", "0.123", "<code>il</code>", "<b>ff</b>", "$x_{i_j}$", "a<sup>b</sup>"],
            30,
        ),
        min_size=1,
        max_size=9,
    ),
    st.sampled_from(["¤", "<ul><li><blockquote>¤", "<table><tr><td>a<td>¤<td>" + "words " * 50]),
)
def test_tables(cells, place):
    rows = ("".join(f"<{kind}>{cell}§" for cell in cells) for kind in ("th", "td"))
    table = f"<table><tr>{'<tr>'.join(rows)}</table>"
    assert_fits(shown({"text/html": place.replace("¤", table)}), marks=2 * len(cells))


@EXAMPLES
@given(
    repeated(["a", "177,", "x = 1; ", "] ", "\t", "━", "'s'+", "\x1b[31mred\x1b[0mink"], 200),
    st.sampled_from(
        [new_code_cell, printed, lambda code: f"1. a\n   > ```python\n   > {code}\n   > ```"]
    ),
)
@example("a" * 89, printed)
@example("a" * 125, printed)
def test_code(line, make_cell):
    assert_fits(make_cell(f"{line}§"), marks=1)


@pytest.mark.parametrize(
    "cell",
    [
        new_code_cell("x = 1", execution_count=12345),
        "a\u0378" * 1000,
        "x = 1, " * 600,
        printed(("x" * 125 + "\n") * 300),
        printed("a" * 9000, name="stderr"),
        r"A $x \hspace{900pt} y$",
        r"$$\begin{align}" + r"x &= \frac{1}{2} \\" * 50 + r"\end{align}$$",
        r"$$x \tag{" + "a long tag " * 20 + "}$$",
        r"$\sum\limits_{i=1}^{n^2} x$",
        "|" + "a_long_heading_without_spaces|" * 9 + "\n|" + "-|" * 9,
        "<ul><li>deep" * 14,
        "<blockquote>deep" * 12,
    ],
    ids=lambda cell: str(cell)[-20:],
)
def test_odd_cases(cell):
    assert_fits(cell)


def test_a_title_and_a_source(tmp_path):
    (tmp_path / "a.bib").write_text(f"@misc{{a, title = {{{'W' * 80}}}, url = {{{'m' * 200}}}}}")
    made, pages = drawn(Exported, "[@a]", bibliography=[tmp_path / "a.bib"], title="W" * 40)
    assert faults(made, pages) == set()


def test_the_check_can_fail(monkeypatch):
    monkeypatch.setattr("ttt_lab.typeset.inlines.overlong_runs", lambda *_: {})
    monkeypatch.setattr("ttt_lab.typeset.writer.smallest_scale", lambda *_, **__: 1)
    made, pages = drawn(Alone, "W" * 45, r"$$\frac{" + "x_{i_j} + " * 22 + "}{2}$$")
    assert faults(made, pages) == {"ink in a margin", "small type"}


def test_a_matrix_that_is_a_little_too_wide_stays_a_matrix():
    row = "&".join(["0.1234"] * 12)
    made = assert_fits(rf"$$\begin{{matrix}}{row} \\ {row}\end{{matrix}}$$")
    assert "," not in made.text and len({y for _, y, _ in made.lines("4")}) == 2


def test_one_that_is_much_too_wide_becomes_a_list_of_rows():
    row = "&".join(["0.1234"] * 40)
    made = assert_fits(rf"$$\begin{{matrix}}{row} \\ {row}\end{{matrix}}$$")
    listed = f"[{','.join(['0.1234'] * 40)}]"
    assert made.text.replace(" ", "").startswith(f"{listed},{listed}")


@pytest.mark.parametrize(
    ("tex", "written_out"),
    [
        (r"1/\frac{S}{2}c", "1/((S)/(2))𝑐"),
        (r"\frac{S}{b}^2", "(((S)/(𝑏)))2"),
        (r"x\sqrt[3]{S}", "𝑥root(3,S)"),
        (r"\sqrt{S}^3", "((√(S)))3"),
        (r"\binom{S}{k}", "((S)choose(𝑘))"),
        (r"\overbrace{S}^{n}", "overbrace(S,𝑛)"),
        (r"\underbrace{S}_{n}", "underbrace(S,𝑛)"),
        (r"\boxed{S}", "boxed(S)"),
        (r"\left(S\right)^2", "(S)2"),
    ],
)
def test_a_part_that_is_written_out_keeps_its_meaning(tex, written_out):
    made = Alone("$$" + tex.replace("S", "7+" * 60 + "7") + "$$")
    assert made.text.replace(" ", "").replace("7+" * 60 + "7", "S") == f"{written_out}1"


def test_each_part_of_a_markdown_table_repeats_the_names_of_its_rows():
    made = Alone("|Model" + "|a_column" * 20 + "\n" + "|-" * 21 + "\n|SVM" + "|0.5" * 20)
    assert made.text.count("SVM") == made.text.count("Model") > 1
