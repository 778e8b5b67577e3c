"""Every word and picture that JupyterLab shows is in the PDF, or a note names its cell."""

import re
from base64 import b64encode
from itertools import count

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typeset.compared import SETTINGS, SETTINGS_FILE, in_lab, letters, missing_words
from typeset.exported import Alone, notebook_of, png, printed, shown

PICTURE = f"data:image/png;base64,{b64encode(png()).decode()}"
# In these, each W becomes a word of its own, and ¤ is any other of them.
LEAVES = ["W", "W $x$", "`W`", "$$y$$ W", f'<img src="{PICTURE}">', "W<br>W", "W &amp; W", "W < W"]
HTML = [
    *(f"<{tag}>¤</{tag}>" for tag in ("b", "i", "u", "sub", "code", "pre", "li", "td")),
    *(f"<{tag}>¤</{tag}>" for tag in ("p", "div", "center", "h2", "blockquote")),
    "<b>¤", "¤</p>¤", "¤ ¤", "<font color=red>¤</font>", '<a href="https://a.org">¤</a>',
    "<ul><li>¤<li>¤</ul>", "<ol>¤<li>¤</ol>", "<dl><dt>¤<dd>¤</dl>", "<made-up>¤</made-up>",
    "<table><caption>¤</caption><tr><th>¤<tr><td colspan=2>¤<td rowspan=3>¤</table>",
    "<table>¤<tr><td>¤</table>", "<details open><summary>¤</summary>¤</details>",
    "<figure>¤<figcaption>¤</figcaption></figure>",
]  # fmt: skip
MARKDOWN = [
    "**¤**", "\n\n¤\n\n", "\n\n## ¤\n\n", "\n\n- ¤\n- ¤\n\n", "\n\n> ¤\n\n", "\n\nTable: ¤\n\n",
    "\n\n| W | W |\n|-|-|\n| ¤ | W |\n\n", "¤[^a]\n\n[^a]: ¤\n\n", "[¤](#a)", "\n\n```\nW\n```\n\n",
]  # fmt: skip


def nested(forms):
    def filled(inner):
        parts = st.tuples(st.sampled_from(forms), st.lists(inner, min_size=4, max_size=4))
        return parts.map(lambda x: x[0].replace("¤", "{}").format(*x[1]))

    return st.recursive(st.sampled_from(LEAVES), filled, max_leaves=20)


def with_words(text, numbers):
    return re.sub(r"\bW\b", lambda _: f"word{next(numbers)}z", text)


@settings(max_examples=150)
@given(st.one_of(nested(HTML + MARKDOWN), nested(HTML).map(lambda html: [html])))
def test_any_nesting_keeps_every_word_and_picture(source):
    text = with_words("".join(source), count())
    made = Alone(text if isinstance(source, str) else shown({"text/html": text}))
    if "more cells than the heading" not in made.notes:
        assert not made.notes
        assert [x for x in re.findall(r"word\d+z", text) if x not in letters(made.bytes)] == []
        assert len(made.html("img")) + made.text.count("<img") == text.count("<img")


@pytest.mark.parametrize(
    ("form", "between"),
    [
        ("<tr><th>{}<tr><td>end", "<tr><th>"),
        ("<tr><th>{}<tr><td>end", "<br>"),
        ("<tr><th>{}" + "<tr><td>end" * 30, "<br>"),
        ("<tr><th>a<th>b<tr><td rowspan=2>{}<td>x<tr><td>y", "<br>"),
    ],
    ids=["heading's rows", "heading's cell", "long table", "spanning cell"],
)
def test_a_part_of_a_table_that_is_taller_than_a_page_runs_on(form, between):
    words = between.join(f"word{number}z" for number in range(90))
    heights = [y for _, y, _ in Alone(f"<table>{form.format(words)}</table>").lines("word")]
    assert len(heights) == 90 and min(heights) > 65


def test_a_short_heading_repeats_on_each_page():
    made = Alone("|heading|\n|-|\n" + "|row|\n" * 90)
    assert [page for page, _, _ in made.lines("heading")] == [0, 1, 2]


@pytest.fixture
def cells():
    numbers = count()
    forms = [form.replace("¤", "W $x$ W") for form in HTML + MARKDOWN]
    return [
        *(with_words(form, numbers) for form in [*forms, *LEAVES]),
        *(shown({"text/html": with_words(form, numbers)}) for form in forms[: len(HTML)]),
        r"$\newcommand{\E}{\mathbb{E}}$ With a rate of $0.9 $ the discount $\E$ matters.",
        r"It costs \\$5 or \\$6.",
        "| norm | size |\n|-|-|\n| $\\|w\\|$ | $|S|$ |",
        printed("first try\r", "second try\n\x1b[31mcoloured\x1b[0m typo\b\bpe"),
        printed("warned", name="stderr"),
        shown({"text/markdown": "**richer**", "text/plain": "poorer"}),
        shown({"image/png": PICTURE.partition(",")[2], "text/plain": "<Figure>"}),
        "A ![remote](//127.0.0.1:1/a.png) picture",
    ]


@pytest.fixture
def notebook(project, cells, tmp_path):
    (settings_file := tmp_path / "jupyter" / SETTINGS_FILE).parent.mkdir(parents=True)
    settings_file.write_text(SETTINGS)
    nbformat.write(notebook_of(["Empty."]), project / "notebooks/01_a.ipynb")
    nbformat.write(notebook_of(cells), project / "theirs.ipynb")
    return "01_a"


@pytest.fixture
def run_all():
    return lambda page: page.wait_for_function("!!window.jupyterapp?.shell.currentWidget")


def test_against_a_real_jupyterlab(page, cells):
    seen, made = in_lab(page, "theirs.ipynb"), Alone(*cells)
    assert len(seen) == len(cells) and "richer" in seen[-3]["text"]
    assert [note.partition(":")[0] for note in made.document.notes] == [f"cell {len(cells)}"]
    assert missing_words(seen, made.bytes) == {}
    assert sum(cell["pictures"] for cell in seen[:-1]) == len(made.html("img")) == 2
    formulas = len(made.formulas) + len(made.html.select(".equation"))
    assert sum(cell["formulas"] for cell in seen) == formulas + 1  # which only defines a macro
    assert missing_words(seen, Alone(*cells[1:]).bytes).keys() == {1}  # the check can fail
