"""What students' notebooks hold: other languages, page breaks, references, alerts and pictures."""

from base64 import b64encode

import pytest
from nbformat.v4 import new_code_cell, new_raw_cell
from typeset.exported import Alone, Exported, png, shown

PICTURE = f"data:image/png;base64,{b64encode(png()).decode()}"


def across(made, word):
    """How far from the left edge of the paper the last piece of text with this word starts."""
    found = []

    def visit(text, outer, inner, _font, _size):
        if word in text:
            found.append(outer[4] + inner[4] * outer[0])

    made.pdf.pages[-1].extract_text(visitor_text=visit)
    return found[-1]


@pytest.mark.parametrize("make", [Alone, Exported])
@pytest.mark.parametrize(
    "form",
    [
        '<div dir="rtl">\n\n¤\n\n</div>',
        '<p style="direction: RTL">¤</p>',
        "<style>.a {direction: rtl}</style><div class=a>¤</div>",
        '<div dir="auto">¤</div>',
        '<div dir="rtl">\n\n1. ¤\n\n</div>',
        '<ul><li dir="rtl">¤</ul>',
        '<div dir="rtl">\n\n> ¤\n\n</div>',
        '<h2 dir="rtl">¤</h2>',
        '## <p style="direction: rtl">¤</p>',
        '<span dir="rtl">¤</span>',
        '<div dir="rtl" class="alert">¤</div>',
    ],
)
def test_right_to_left_text_starts_at_the_right(form, make):
    made = make(form.replace("¤", "אחת <i>ALPHA</i> שתיים <b>BETA</b> שלוש."))
    assert across(made, "ALPHA") > across(made, "BETA") > 300
    assert made.html.select("[dir=rtl]") and not made.document.notes


def test_code_and_marked_text_stay_left_to_right_within_it():
    made = Alone('<div dir="rtl">\n\n```\nCODE = 1\n```\n\n<p dir="ltr">LATIN</p>\n\n</div>')
    assert across(made, "CODE") < 100 and across(made, "LATIN") < 100


def test_a_phrase_or_a_cell_may_have_its_own_direction():
    caption = f'<figure dir="rtl"><img src="{PICTURE}"><figcaption>¤</figcaption></figure>'
    for form in ('a <span dir="rtl">¤</span>', '<table><tr><td dir="rtl">¤</table>', caption):
        made = Alone(form.replace("¤", "אחת <i>ALPHA</i> שתיים <b>BETA</b>"))
        assert across(made, "ALPHA") > across(made, "BETA") and not made.notes


@pytest.mark.parametrize(
    "between",
    [
        '<div style="page-break-after: always;"></div>',
        '<p style="break-before: page">',
        r'<div style="page-break-after: always; visibility: hidden">\pagebreak</div>',
        '<style>@media print {.a {page-break-before: always}}</style><div class="a"></div>',
        r"\newpage",
        "\\pagebreak\n\n\\newpage",
        r"$$\newpage$$",
        r"$\pagebreak$",
        new_raw_cell("\\clearpage\n"),
        shown({"text/latex": "\\newpage\n", "text/plain": "<IPython.core.display.Latex object>"}),
        shown({"text/html": '<div style="page-break-after: always"></div>'}),
    ],
    ids=lambda cell: str(cell)[-30:],
)
def test_a_page_break_between_cells(between):
    made = Alone("one", between, "two")
    assert [page.replace("hidden_code() ", "") for page in made.pages] == ["one 1", "two 2"]
    assert not made.notes


@pytest.mark.parametrize(
    "markdown",
    [
        "one\n\\newpage\ntwo",
        '<p>one</p><h2 style="page-break-before: always">two</h2>',
        "## one \\newpage\ntwo",
        "1. one\n\\newpage\n2. two",
        '<div class="alert">\n\none\n\n\\newpage\n\ntwo\n\n</div>',
        "| one \\newpage |\n|-|\n\ntwo",
        "\\newpage\none\n\\newpage\ntwo\n\\newpage",
    ],
)
def test_a_page_break_within_a_cell(markdown):
    first, second = Alone(markdown).pages
    assert "one" in first and "two" in second and "page" not in first + second


def test_code_that_only_names_a_page_break_makes_none():
    made = Alone("Type `\\newpage`.", new_code_cell("print(r'\\newpage')"))
    assert len(made.pages) == 1 and made.text.count("\\newpage") == 2


@pytest.mark.parametrize(
    ("markdown", "alone", "in_report"),
    [
        (r"$$a$$ $$b \label{x}$$ \eqref{x} $\ref{x}$", "𝑎𝑏(1)(1)1", "𝑎(1)𝑏(2)(2)2"),
        (r"\eqref{x} $$a \stackrel{\eqref{x}}{=} b \label{x}$$", "(1)𝑎=(1)𝑏(1)", None),
        (r"$$a \label{x:A_1}$$ $\text{by \eqref{x:A_1}}$", "𝑎(1)by(1)", None),
        ("- \\begin{equation}a\\label{x}\\end{equation}\n\n\\ref{x}", "•𝑎(1)1", None),
        (
            r"\begin{align} \label{x} a &= b \\ c \\ &= d \label{y} \end{align} \eqref{y} "
            r"$$e \label{z}$$",
            "𝑎=𝑏(1)𝑐=𝑑(2)(2)𝑒(3)",
            None,
        ),
        ('<a id="x"></a>$$a$$ \\eqref{x} [Equation](#x)', "𝑎(1)(1)Equation1", None),
        ('| a |\n|-|\n\nTable: B <a id="t"></a>\n\nIn \\ref{t}', "Table1.BaIn1", None),
    ],
)
def test_references_to_equations(markdown, alone, in_report):
    for made, expected in ((Alone(markdown), alone), (Exported(markdown), in_report or alone)):
        assert sorted(made.pages[-1].replace(" ", "")[:-1].removeprefix("Contents")) == sorted(
            expected
        )
        assert made.text.replace(" ", "")[:-1].endswith(expected[-3:]) and not made.document.notes


@pytest.mark.parametrize("name", ["align", "gather"])
def test_one_label_numbers_its_own_line(name):
    def line_of_number(lines):
        made = Alone(rf"\begin{{{name}}} {lines} \end{{{name}}}")
        heights = []

        def visit(operator, _arguments, outer, inner):
            if operator in (b"Tj", b"TJ"):
                heights.append(outer[5] + inner[5] * outer[3])

        made.pdf.pages[0].extract_text(visitor_operand_before=visit)
        *lines, number, _page_number = heights
        return [round(number - line) for line in lines].index(0)

    assert line_of_number(r"7 \label{x} \\ 8 \\ 9") == 0
    assert line_of_number(r"7 \nonumber \\ 8 \\ \tag{5} 9") == 2


def test_our_numbers_skip_the_authors():
    assert (
        "(2) and (1)" in Alone(r"$$a\label{a}$$ $$b\tag{1}\label{b}$$ \eqref{a} and \eqref{b}").text
    )


def test_a_caption_is_not_passed_on_from_a_missing_picture():
    figure = '<figure><img src="gone.png"><figcaption>Mine</figcaption></figure>'
    assert not Alone(figure, f"![]({PICTURE})").html.select("figcaption")


def test_a_reference_gives_the_authors_own_tag():
    one = r"$$a \tag{7b} \label{x}$$"
    several = r"\begin{align} a \tag{A} \label{y} \\ b \label{z} \tag{B} \end{align}"
    assert (
        "See (7b), A and (B)." in Alone(one, several, r"See \eqref{x}, \ref{y} and \eqref{z}.").text
    )


def test_a_reference_to_nothing_is_printed_as_typed_with_a_note():
    made = Alone(r"By \eqref{gone}, and `\eqref{code}`.")
    assert r"By \eqref{gone}" in made.text and "gone" in made.notes and "code" not in made.notes


def test_rows_are_kept_whole():
    rows = "".join(f"<tr><td>top{n}z<br>a<br>b<br>c<br>end{n}z<td>x" for n in range(40))
    made = Alone(f"<table>{rows}</table>")
    assert len(made.pages) > 3
    assert all(page.count("top") == page.count("end") for page in made.pages)


@pytest.mark.parametrize("make", [Alone, Exported])
def test_only_english_is_hyphenated(make):
    def is_hyphenated(text):
        pages = make(text * 60).pdf.pages
        return any(sign in page.extract_text() for page in pages for sign in ("-\n", "\xad"))

    assert is_hyphenated("the correspondence and its international interpretation ")
    assert not is_hyphenated("la correspondencia y su interpretación internacional ")


def test_an_alert_is_a_box_around_all_its_blocks():
    alert = '<div class="alert alert-block alert-danger">\n\n## Note\n\nMind it.\n\n</div>'
    made = Exported(alert, "After [Section](#Note).")
    boxes = made.html.select(".alert")
    assert [box.text.split()[-1] for box in boxes] == ["Note", "it."]
    assert all("d32f2f" in box["style"] for box in boxes) and "After Section 0.1" in made.text
    assert across(made, "Mind") > across(made, "After") - 18 + 10  # which has a first line's indent


def rows_of(made):
    """How many pictures stand in each row of the PDF."""
    feet = []

    def visit(operator, _arguments, outer, _inner):
        if operator == b"Do":
            feet.append(round(outer[5]))
            assert outer[4] > 71 and outer[4] + outer[0] < 524

    made.pdf.pages[-1].extract_text(visitor_operand_before=visit)
    return [feet.count(foot) for foot in dict.fromkeys(feet)]


@pytest.mark.parametrize(
    ("markdown", "rows"),
    [
        ("![](P) ![](P)", [2]),
        ("<img src=P width=640> <img src=P width=640> <img src=P width=640>", [3]),
        ("<p><img src=P width=45%>\n<img src=P width=45%>\n<img src=P width=45%></p>", [2, 1]),
        ("<p><img src=P width=640>\n<img src=P width=640></p>", [1, 1]),
        ("<p><img src=P width=99><br><img src=P width=99></p>", [1, 1]),
        ('<div style="display: flex"><div><img src=P></div><p><img src=P alt=A></div>', [2]),
        ("- <img src=P width=500>&nbsp;<img src=P width=500>", [2]),
    ],
)
def test_pictures_on_one_line_stand_side_by_side(markdown, rows):
    assert rows_of(Alone(markdown.replace("=P", '="P"').replace("P", PICTURE))) == rows


def test_a_row_of_pictures_is_one_figure():
    row = f'<img src="{PICTURE}" width=99 alt="Left"> <img src="{PICTURE}" width=99 alt="Right">'
    made = Exported(f'<a id="a"></a>{row}', "[Figure](#a)", row, "Figure: Both.")
    assert "Figure 1. Left; Right Figure 1 Figure 2. Both." in made.text


def test_an_inline_pre_stays_on_its_line():
    made = Alone(shown({"text/html": "<p><b><pre style='display: inline'>q3</pre></b> passed</p>"}))
    assert made.lines("q3")[0][1] == made.lines("passed")[0][1]


def test_quartos_options_get_one_note():
    made = Alone(
        new_raw_cell("---\ntitle: A\n---"), "::: {.tip}\nB\n:::", new_code_cell("#| echo: false")
    )
    (note,) = made.document.notes
    assert note.startswith("cell 1; cell 2; cell 3: Quarto") and "echo: false" in made.text
    assert not Alone(new_raw_cell("---\n"), new_code_cell("#| export")).notes


def test_text_on_a_dark_ground_can_be_read():
    made = Alone('<p style="background: #222">dark</p><p style="background: #eee">light</p>')
    dark, light = (span["style"] for span in made.html.select("span[style]"))
    assert "color:#ffffff" in dark and "color" not in light
