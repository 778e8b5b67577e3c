"""Markdown, HTML and TeX in a notebook alone come out as JupyterLab shows them."""

from base64 import b64decode, b64encode

import pandas as pd
import pytest
from nbformat.v4 import new_markdown_cell
from typeset.exported import Alone, png, shown

from ttt_core import InputError
from ttt_lab.typeset import inlines


@pytest.mark.parametrize(
    ("cell", "formulas"),
    [
        (r"<center>$Q \leftarrow r$</center>", ["𝑄←𝑟"]),
        (shown({"text/html": pd.DataFrame({r"$\eta$": [1]}).to_html()}), ["𝜂"]),
        (shown({"text/latex": r"$\displaystyle x^2$", "text/plain": "x**2"}), ["sup(𝑥|2)"]),
        (r"$\max_a \big\{ Q \big\}$", ["sub(max|𝑎){𝑄}"]),
        (r"$\bigl\langle x \Bigr\|$ $\left< x \right.$", ["⟨𝑥‖", "⟨𝑥"]),
        (r"With a rate of $0.9 $ the discount $\gamma$ matters.", ["0.9", "𝛾"]),
        ("| a | b |\n|-|-|\n| $\\|w\\|$ | $|S|$ |", ["‖𝑤‖", "|𝑆|"]),
        (r"$a \& b$ $5\% \_ \#$", ["𝑎&𝑏", "5%_#"]),
        (r"$a_1 * b$ and $c * a_2$", ["sub(𝑎|1)∗𝑏", "𝑐∗sub(𝑎|2)"]),
        (r"$\text{a {b} \textbf{c} $x$}$", ["ab𝐜𝑥"]),
        (r"$\sum_{\substack{i \\ j}}$", ["sub(∑|table(tr(𝑖)|tr(𝑗)))"]),
        (r"$\begin{matrix} [a] & b \\ {c} & 1 \end{matrix}$", ["table(tr([𝑎]|𝑏)|tr(𝑐|1))"]),
        (r"$\def\f#1{#1^2} \DeclareMathOperator{\tr}{tr}$ $\tr \f{y}$", ["trsup(𝑦|2)"]),
        (r"$\texttt{ab} \mathtt{c}$ $2 xy $ $\sqrt23$", ["𝚊𝚋𝚌", "2𝑥𝑦", "sqrt(2)3"]),
        (r"$\matrix{a & b \cr c & e} + x$", ["table(tr(𝑎|𝑏)|tr(𝑐|𝑒))+𝑥"]),
        (r"$\let\old\sqrt \renewcommand{\sqrt}[1]{\old{2#1}} \sqrt x$", ["sqrt(2|𝑥)"]),
        ("`$a$` and\n\n```\n$b$\n```\n\n    $c$\n\n<code>$e$</code>", []),
    ],
)
def test_formulas(cell, formulas):
    made = Alone(cell)
    assert (made.formulas, made.notes) == (formulas, "")


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (r"It costs \\$5 or \\$6.", "It costs $5 or $6."),
        ("Figure: where a<b and b>c", "Figure: where a<b and b>c"),
        ("a List<int> b", "a List<int> b"),
        ("first</br>second", "first second"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a b c d"),
        ("<table><tr><td>a<table><tr><td>b</table><td><ul><li>c</ul></table>", "a b • c"),
        ('<ol type="a" start="2"><li>x<li>y</ol>', "b. x c. y"),
        ("- [x] done\n- [ ] not", "• ☑ done • ☐ not"),
        ('a <span style="display:none">b</span><p hidden>c</p>', "a"),
        ("<style>.x {display: none}</style><p class=x>b</p>a", "a"),
        ("<details><summary>a</summary>\n\n**b**\n</details>", "a b"),
        ("<font>a<br>" * 20 + "<b>" * 1200 + "b", "a" * 20 + "b"),
        ("<ol reversed><li>x<li value=7>y<li>z</ol>", "3. x 7. y 6. z"),
        ("<style>#a {display: block} .c {display: none}</style><p id=a class=c>a", "a"),
        ("<b>a\n\nb\n\n- c", "a b • c"),
        ("[a](javascript:alert(1)) [b](#nowhere) [@c] [^d]", "a b [@c] [^d]"),
        ("[^1]: unused text", "[^1]: unused text"),
        ("## Appendix: a\n# Appendix: b\nc", "Appendix: a Appendix: b c"),
        (r"$$a \tag{7b}$$ $$b$$", "𝑎 (7b) 𝑏"),
        ('$$a$$ <a id="e"></a>$$b$$ [Equation](#e)', "𝑎 𝑏 (1) Equation 1"),
    ],
)
def test_text(markdown, text):
    made = Alone(markdown)
    assert (made.text.replace(" ", ""), made.notes) == (f"{text}1".replace(" ", ""), "")
    assert not made.html.select("a[href^=javascript]")


def test_a_line_break_breaks_the_line():
    first, second = Alone("word one</br>word two").lines("word")
    assert first[1] > second[1]


def test_pairs_of_aligned_formulas_stand_apart():
    def width(row):
        made = Alone(rf"$$\begin{{aligned}} {row} \end{{aligned}}$$")
        return float(made.html.select_one(".equation svg")["viewbox"].split()[2])

    assert width("a &= b & c &= d") > width("a &= b c = d") + 15
    assert Alone(r"$$\begin{aligned} a & b & c \end{aligned}$$").text.replace(" ", "") == "𝑎𝑏𝑐1"


def test_pictures_keep_their_size_their_caption_and_an_alt_text(tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    encoded = {"image/png": b64encode(png()).decode()}
    pasted = new_markdown_cell(
        "<img src='attachment:b.png' width=40>", attachments={"b.png": encoded}
    )
    made = Alone(r"![Scores for $\eta = 0.1$](a.png)", pasted, shown(encoded), folder=tmp_path)
    assert "Scores for 𝜂 = 0.1" in made.text and "Figure" not in made.text
    images = made.html("img")
    assert [x["alt"] for x in images] == [r"Scores for \eta = 0.1", "b.png", "A picture in cell 3"]
    assert images[1].parent["style"] == "max-width:2.5rem"


@pytest.mark.parametrize(
    ("markdown", "text", "note"),
    [
        (r"$\foo x$", r"\foo", r"\foo is not supported"),
        (r"$x^$", "$x^$", "can't be parsed"),
        (r"$\def\a{\a\a} \a$", r"\a\a", "without end"),
        ("![a plot](no.png)", "[Picture: a plot: no.png]", "no.png"),
        ('<video src="a.mp4"></video>', "[A video", "a.mp4"),
        ('<iframe src="https://a.org"></iframe>', "[A web page", "https://a.org"),
        ('<div style="background: blue; height: 9px"></div>', "[A drawing in CSS", "CSS"),
        ("```mermaid\ngraph LR\n```", "graph LR", "Mermaid"),
        (">" * 1200 + " a", ">>>>>", "too deep"),
        ("a \u0378 b", "a □ b", "U+0378"),
    ],
)
def test_what_cannot_be_printed_leaves_a_mark_and_a_note(markdown, text, note):
    made = Alone("Fine.", markdown)
    assert text in made.text and made.notes.startswith("cell 2: ") and note in made.notes


def test_an_svg_in_markdown_keeps_its_shapes():
    image = Alone('A <svg height="40" width="80"><circle r="18" /></svg>').html.img
    assert b"<circle" in b64decode(image["src"].partition(",")[2])
    assert image.parent["style"] == "max-width:5rem"


def test_a_wide_equation_wraps():
    made = Alone("$$" + "a+" * 120 + "b$$")
    assert made.text.count("𝑎") == 120 and {size for *_, size in made.lines("𝑎")} == {12}


def test_a_block_that_typst_fails_on_is_printed_as_text(monkeypatch):
    monkeypatch.setitem(inlines.STYLES, "em", "panic")
    made = Alone("one", "two *words*", "three", "[four](#x)")
    assert "one [Not typeset] two words three four" in made.text
    assert made.notes.startswith("cell 2: ") and "\n" not in made.notes


@pytest.mark.parametrize("nested", ["<div>" * 1200 + "a", shown({"text/html": "<div>" * 9000})])
def test_deep_nesting_is_refused(nested):
    with pytest.raises(InputError, match=r"^cell 1: .* nested more than 100 deep"):
        Alone(nested)
