"""What authors write comes out right, or the error names the cell and the cause."""

import base64
import re
import string
from itertools import pairwise

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from typeset.exported import Exported, png, shown, structure

from ttt_core import InputError
from ttt_core import notebook as nb
from ttt_lab.typeset import tables
from ttt_lab.typeset.document import TitlePage, assemble
from ttt_lab.typeset.space import Space
from ttt_lab.typeset.spelling import misspellings
from ttt_lab.typeset.tags import PROMPT
from ttt_lab.typeset.volume_map import one_row


def test_body_text_is_12_pt_on_24_pt_baselines():
    lines = []

    def visit(text, outer, inner, _font, size):
        if "word" in text:
            lines.append(
                (round(size * abs(outer[0] * inner[0]), 3), outer[5] + inner[5] * outer[3])
            )

    paragraph = r"word word $\max_{a} Q^2$ word `x` " * 12
    Exported(paragraph, paragraph).pdf.pages[1].extract_text(visitor_text=visit)
    heights = sorted({round(y, 2) for _, y in lines})
    assert {size for size, _ in lines} == {12}
    assert len(heights) > 5
    assert {round(b - a, 1) for a, b in pairwise(heights)} == {24}


def test_the_title_page_comes_out_as_typed():
    title, author = 'C# & $5 <b>_x_</b> "\\', "Nguyễn Đức"
    report = Exported("Text.", title=title, author=author)
    assert title in report.text and author in report.text
    assert report.html.h1.text == title


@settings(max_examples=20)
@given(st.text(string.punctuation + "abη", min_size=1, max_size=30))
def test_no_character_is_markup(text):
    escaped = re.sub(r"([^abη])", lambda match: f"&#{ord(match[0])};", text)
    assert Exported(f"<p>{escaped}</p>").html.select("body > p")[-1].text == text


def test_markdown():
    report = Exported(
        "# Top\n\n**bold** *slanted* ~~gone~~ `a_b` H<sub>2</sub>O costs $5 or $6 ✕\n\n"
        "3. three\n   - inner\n4. four\n\n> quoted\n\n```python\nx = 1\n```\n\n[site](https://a.org)"
    )
    for selector, text in {
        "strong": "bold", "em": "slanted", "s": "gone", "p code": "a_b", "sub": "2",
        "ol[start='3'] ul li": "inner", "blockquote": "quoted", "pre": "x = 1",
        "a[href='https://a.org']": "site",
    }.items():  # fmt: skip
        assert report.html.select_one(selector).text.strip() == text
    assert "costs $5 or $6 ✕" in report.text


def test_numbers_references_and_the_order_of_parts():
    report = Exported(
        "# One\nSee [Table](#t), [Equation](#e), [Appendix](#side) and [Section](#Two).",
        shown({"text/markdown": "Ending."}, ttt={"into": "conclusions"}),
        '<a id="side"></a>\n# Appendix: Side\n$$a$$ so $$b \\label{e}$$',
        shown({"text/markdown": "Overview."}, ttt={"into": "summary"}),
        '# Two\nTable: Mine. <a id="t"></a>\n\n| a |\n|---|\n| 1 |',
        new_markdown_cell("Last.", metadata={"tags": ["gather-conclusions"]}),
    )
    assert "See Table 1, Equation 2, Appendix A and Section 2." in report.text
    assert re.search(
        r"Overview.*Contents.*Table 1\. Mine.*Ending.*Last.*Appendix A ?Side", report.text
    )
    assert "hidden_code" not in report.text


def test_conclusions_are_gathered_by_topic_into_one_list():
    def said(text, into):
        return shown({"text/markdown": text}, ttt={"into": into})

    report = Exported(
        "# One",
        said("- Exact one.", "conclusions/judge"),
        said("- Open one.", "conclusions/doubt"),
        said("- Stray one.", "conclusions/other"),
        "# Two",
        said("- Exact two.", "conclusions/judge"),
        "# Together",
        new_markdown_cell("After judges.", metadata={"tags": ["gather-judge"]}),
        new_markdown_cell("After doubts.", metadata={"tags": ["gather-doubt"]}),
    )
    order = "Together.*Exact one.*Exact two.*After judges.*Open one.*After doubts.*Stray one"
    assert re.search(order, report.text)
    lists = [[x.text for x in each.select("li")] for each in report.html.select("ul")]
    assert ["Exact one.", "Exact two."] in lists


@pytest.mark.parametrize(
    ("cell", "side"), [("6 × 10²⁵", "right"), ("–", "right"), ("4.6×", "right"), ("4×4", "left")]
)
def test_a_column_of_numbers_is_set_to_the_right(cell, side):
    (block,) = assemble([new_markdown_cell(f"| n |\n|---|\n| 12 |\n| {cell} |")]).body
    assert tables.written(block.node, lambda *_: "[]", Space())[0].startswith(f"ruled(({side},")


def test_a_stray_topic_and_a_repeated_tag_are_noted():
    said = shown({"text/markdown": "- One."}, ttt={"into": "conclusions/jugde"})
    gathering = [new_markdown_cell(x, metadata={"tags": ["gather-judge"]}) for x in ("A.", "B.")]
    assert assemble([said, *gathering]).remarks.notes() == [
        "cell 1: No cell is tagged gather-jugde, so this goes with the plain conclusions.",
        "cell 3: An earlier cell is tagged gather-judge too, and gathers nothing.",
    ]
    assert not assemble([said]).remarks.notes()


def test_bars_in_the_map_split_no_cell_and_change_no_formula():
    row = one_row([r"$\pi(a|s)$ | x", r"$|x|$ and $\|y\|$", r"a \| b", "`c|d`"])
    cells = Exported("# One", shown({"text/markdown": row})).html.select("td")
    said = ["".join(each.text.split()) for each in cells]
    assert said == ["𝜋(𝑎|𝑠)|x", "|𝑥|and‖𝑦‖", "a|b", "c|d"]


def test_rows_of_the_map_make_one_table(monkeypatch):
    cells = []
    monkeypatch.setattr(
        "ttt_lab.notebook.display.display",
        lambda bundle, metadata, raw: cells.extend(
            [f"# Study {len(cells)}", shown(bundle, **metadata)]
        ),
    )
    nb.map_row(question="Why?", method="a | b", judge="exact", answer="It\n  is so.")
    nb.map_row(question="How?", method="c", judge="none", answer="Thus.")
    (table,) = Exported(*cells).html.select("table")
    assert [[x.text for x in row.select("th, td")] for row in table.select("tr")] == [
        ["Question", "Method", "Judge", "Answer"],
        ["Why?", "a | b", "exact", "It is so."],
        ["How?", "c", "none", "Thus."],
    ]


@pytest.mark.parametrize(
    ("into", "topic", "cause"),
    [("summary", "judge", "has a topic"), ("conclusions", "a/b", "only letters")],
)
def test_a_topic_belongs_to_conclusions_and_can_be_a_tag(into, topic, cause):
    with pytest.raises(InputError, match=cause):
        nb.say("Text.", into=into, topic=topic)


def test_a_links_title_can_ask_for_the_number():
    report = Exported(
        '# One\n[the table below](#t "Table"), [the *next* part](b.ipynb#Two "section"), '
        '[more](#Two "A tip") and [Table](https://a.org "Table").',
        '# Two\nTable: Mine. <a id="t"></a>\n\n| a |\n|---|\n| 1 |',
    )
    for text in (report.text, " ".join(report.html.text.split())):
        assert "Table 1, section 2, more and Table." in text


def test_lists_quotations_and_footnotes_are_spell_checked(tmp_path):
    document = Exported("- an itemm\n\n> a quotte[^labl]\n\n[^labl]: A notte.").document
    found = misspellings(document, TitlePage(), tmp_path / "words.txt")
    assert [line.split('"')[1] for line in found] == ["itemm", "quotte", "notte"]


def test_images_are_embedded_and_captioned(tmp_path):
    (tmp_path / "my plot.png").write_bytes(png())
    encoded = {"image/png": base64.b64encode(png()).decode()}
    pasted = new_markdown_cell(
        "![image.png](attachment:image.png)", attachments={"image.png": encoded}
    )
    report = Exported(
        "![At 0.001](my%20plot.png)", pasted, shown(encoded), "Figure: Drawn.", folder=tmp_path
    )
    assert [image["src"][:5] for image in report.html("img")] == ["data:"] * 3
    assert "Figure 1. At 0.001 Figure 2. Drawn." in report.text
    assert not report.html.select("script, link")


def test_data_frames_keep_every_cell():
    frame = pd.DataFrame({"key": ["<b>$5"] * 2 + ["z"], "n": [1, 2, 3], "v": [71, 72, 73]})
    long = pd.DataFrame({"n": range(1000, 1060)})
    grouped = frame.groupby(["key", "n"]).agg(["min", "max"])
    report = Exported(*(shown({"text/html": table._repr_html_()}) for table in (grouped, long)))
    assert all(text in report.text for text in ("<b>$5", "1 71 71", "2 72 72", "z 3 73 73"))
    assert all(str(n) in report.text for n in long.n)
    assert [x.text for x in report.html.select("[colspan='2'], [rowspan='2']")] == ["v", "<b>$5"]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\arg\max_a Q", "sub(argmax|𝑎)𝑄"),
        (r"\operatorname*{arg\,max}_a Q", "sub(argmax|𝑎)𝑄"),
        (r"\displaystyle \arg\max_a \mathop{E}_x", "under(argmax|𝑎)under(𝐸|𝑥)"),
        (r"\mathbb{1} \mathbb{E} \mathcal{L} \mathrm{d} d", "𝟙𝔼ℒd𝑑"),
        (r"\begin{aligned} a &= b \\ &\le c \end{aligned}", "table(tr(𝑎|=𝑏)|tr(|≤𝑐))"),
        (r"\begin{cases} 1 & \text{a<b \& c} \\ 0 & x \end{cases}", "{table(tr(1|a<b&c)|tr(0|𝑥))"),
        (r"\begin{bmatrix} 1 & 2 \end{bmatrix}", "[table(tr(1|2))]"),
        (r"\frac{a}{\sqrt{b}} \sqrt[3]{x_i^2}", "frac(𝑎|sqrt(𝑏))root(subsup(𝑥|𝑖|2)|3)"),
        (r"\mathop{E}_x s' \not= 19{,}683", "sub(𝐸|𝑥)sup(𝑠|′)≠19,683"),
    ],
)
def test_tex(tex, expected):
    report = Exported(f"${tex}$ and $${tex}$$")
    assert structure(report.html.math) == expected and ", " not in report.text
    assert re.match(r"Contents(.+)and\1\(1\)", report.text.replace(" ", ""))  # displayed alike


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (r"$\foo x$", r"\\foo is not supported"),
        (r"$\frac{a}$", "lacks an argument"),
        (r"$x^{2$", "braces"),
        (r"$x^$", "can't be parsed"),
        (r"$$\begin{foo}x\end{foo}$$", "environment foo"),
        ("| a |\n|---|\n| x | y |", "more cells"),
        (r"$$a \tag{3}$$", "numbers equations itself"),
        ("<div>" * 1200, "nested more than 100 deep"),
        ("![x](missing.png)", "missing.png"),
        ("![x](https://a.org/x.png)", "offline"),
        ("![x](data:image/png;base64,AAAA)", "not a whole PNG"),
        (shown({"image/svg+xml": "<svg><g></svg>"}), "SVG"),
        ("I won $70%$", "percent sign"),
        ("Shown.\n\n[^1]: Someone.", r"Nothing in this cell refers to the footnote \[\^1\]"),
        ("Shown[^1].\n\n[^1]: One.\n[^1]: Two.", "two texts"),
        ("Shown[^1].\n\n[^1]:", "no text"),
        ("Shown[^1].\n\n[^1]: Again[^1].", "can't have a footnote"),
        ("Shown[^1].\n\n[^1]: $\\foo$", "not supported"),
        ("As in [@someone].", "no references.bib"),
        ('[the text](#first "Figure")', "has no number"),
        (r"See \cite{a}.", "outside a formula"),
        (r"See \eqref{a}.", "No equation has that"),
        (r"So $x = 1 \text{ by } \ref{a}$.", "No equation has that"),
        ("![x](/outside.png)", "Copy it into the project"),
        ("[Figure](#nowhere)", "leads to nothing"),
        ('<a id="first"></a>again', "taken by cell 1"),
        ("\u0378", "U\\+0378"),
        ("so $$a\n\nb$$", "blank line"),
        (shown({"application/vnd.plotly.v1+json": {}}), "plotly"),
    ],
)
def test_what_cannot_be_printed_names_its_cell(cell, cause):
    with pytest.raises(InputError, match=f"(?s)^cell 2: .*{cause}"):
        Exported('<a id="first"></a>Fine.', cell)


def test_a_report_lists_all_its_faults_at_once():
    failed = new_code_cell(
        outputs=[new_output("error", ename="KeyError", evalue="1", traceback=[])]
    )
    cells = r"\eqref{a}", r"$\foo$ ![](no.png)", "Fine.", "[a](#b)", failed, "\u0378"
    with pytest.raises(InputError) as caught:
        Exported(*cells)
    assert [line[5] for line in str(caught.value).splitlines()] == list("122456")


@pytest.mark.parametrize(
    ("markdown", "formulas"),
    [
        (r"A 3$\times$3 board, $\eta=$0.1", ["×", "𝜂="]),
        ("$5 or $6, $5-$6, in $, it is $7, and $x$", ["𝑥"]),
        ("$ x $ and $2 + 2 $", ["𝑥", "2+2"]),
        (r"\(x_1\), \\(y\\), \[z^2\], but \[1\] and \(a\) \[2\]", ["sub(𝑥|1)", "𝑦"]),
    ],
)
def test_what_is_a_formula(markdown, formulas):
    html = Exported(markdown).html
    assert list(map(structure, html("math"))) == formulas
    assert len(html.select(".equation svg")) == markdown.count("z^2")


@pytest.mark.parametrize(
    ("order", "captioned", "notes"), [("A1B2", "AB", 0), ("1A2B", "AB", 0), ("A1B2C", "AB", 1)]
)
def test_captions_stay_with_their_tables(order, captioned, notes):
    parts = [f"Table: caption {x}" if x.isdigit() else f"| {x} |\n|-|" for x in order]
    report = Exported("\n\n".join(parts))
    found = [
        (x.figcaption.text[-1], x.table.text.strip()) for x in report.html("figure") if x.figcaption
    ]
    assert found == list(zip("12", captioned, strict=True))
    assert len(report.document.notes) == notes


def test_only_a_plots_echo_is_dropped():
    def cell(source, result):
        plot = new_output("display_data", {"image/png": base64.b64encode(png()).decode()})
        return new_code_cell(
            source, outputs=[new_output("execute_result", {"text/plain": result}), plot]
        )

    text = Exported(cell("mean, sd", "(0.97, 0.01)"), cell("plt.ylim(0, 7)", "(0.0, 7.0)")).text
    assert "(0.97, 0.01)" in text and "7.0" not in text


def test_what_is_left_out_is_noted():
    warning = new_code_cell(outputs=[new_output("stream", name="stderr", text="careful")])
    widget = shown({"application/vnd.jupyter.widget-view+json": {}, "text/plain": "Button()"})
    report = Exported(warning, widget, "<script>x</script>kept")
    assert [note[:6] for note in report.document.notes] == ["cell 1", "cell 2", "cell 3"]
    assert "kept" in report.text and "Button" not in report.text


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [(PROMPT, False), ("", False), (f"{PROMPT}\n\nMy view.", True), ("My view.", True)],
)
def test_a_discussion_is_left_out_while_it_is_empty(text, is_shown):
    report = Exported(new_markdown_cell(f"## Mine\n\n{text}", metadata={"tags": ["discussion"]}))
    assert ("Mine" in report.text, "My view." in report.text) == (is_shown, is_shown)
    assert "Double-click" not in report.text


def test_spelling(tmp_path):
    document = Exported(
        "# Heding\nThe agent’s well-trained behaviour, by Zyxq, is qwertish: `codde` $xyzzy$ η.",
        "| a |\n|---|\n| tabel |\n\nTable: A captoin.",
    ).document
    (tmp_path / "words.txt").write_bytes("# tabel\r\nQwertish\r\n".encode("utf-16"))
    found = misspellings(document, TitlePage(title="Titel", author="Zyxq"), tmp_path / "words.txt")
    assert [line.split(" (")[0] for line in found] == [
        'The title page: "Titel"', 'cell 1: "Heding"', 'cell 2: "tabel"', 'cell 2: "captoin"',
    ]  # fmt: skip


def test_an_accent_may_be_saved_apart_from_its_letter(tmp_path):
    composed, decomposed = "Erd\u0151zzq", "Erdo\u030bzzq"
    for in_text, in_list in ((composed, decomposed), (decomposed, composed)):
        (tmp_path / "words.txt").write_text(in_list, "utf-8")
        document = assemble([new_markdown_cell(f"An {in_text} zzq.")])
        (found,) = misspellings(document, TitlePage(), tmp_path / "words.txt")
        assert found.startswith('cell 1: "zzq"')


def test_a_cell_may_continue_the_paragraph_before_it():
    joins = {"tags": ["same-paragraph"]}
    texts = "One.", "Two.\n\nThree.", "# Four", "Five."
    cells = [new_markdown_cell(text, metadata=joins) for text in texts]
    blocks = assemble(cells).body
    assert [block.node.get_text() for block in blocks] == ["One. Two.", "Three.", "Four", "Five."]
