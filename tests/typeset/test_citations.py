import io
import re
from pathlib import Path

import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader
from typeset.exported import Exported, png, shown

from ttt_core import InputError
from ttt_lab.printing.exporter import ReportExporter
from ttt_lab.typeset.bibtex import read_entries
from ttt_lab.typeset.citations import check_citations
from ttt_lab.typeset.document import TitlePage
from ttt_lab.typeset.spelling import misspellings

BOOKS = """
@book{abel2001, author = {Äbel, Ann}, title = {Qwertish games}, year = 2001}
@book{bell2002, author = {Bell, Bo}, title = {Second}, year = 2002}
@book{unread, author = {Cox, Cy}, title = {Uncited}, year = 2003}
"""
# Made-up works, in the manner of Google Scholar, Zotero, arXiv, DBLP and JabRef.
EXPORTS = r"""Collected by ann@example.org
% @book{gone, title={
@String{jog = "Journal of Games"}
@article{muller1999learning,
  title={On $\epsilon$-greedy \emph{play} \& 5\% luck},
  author={M{\"u}ller, Ann and Bell, Bo},
  journal=jog # " B", volume={8}, pages={1--9}, year={1999}
}
@online{o'neil_noughts_2020,
	title = {Noughts and {Crosses}}, url = {https://example.org/a_b?x=1%20}, urldate = {2024-01-02},
	abstract = {It costs $5.}, author = {O'Neil, Cy}, date = {2020-09},
	file = {Snapshot:C\:\\Users\\cy\\a.html:text/html},
}
@misc{dee2017, title={Preprinted}, author={Di Dee}, year={2017}, eprint={1701.00001},
      archivePrefix={arXiv}, primaryClass={cs.LG}, url={https://arxiv.org/abs/1701.00001}, }
@inproceedings{DBLP:conf/x/Eve16.1,
  author       = {Ren{\'{e}} Eve and
                  Fay Fox},
  title        = {Self{-}Play with {\(\lambda\)}},
  crossref     = {DBLP:conf/x/2016},
  doi          = {10.1000/978-3\_4},
  timestamp    = {Mon, 04 Sep 2023 12:00:00 +0200},
}
@proceedings{DBLP:conf/x/2016, title = {Meeting on Games}, year = {2016}}
@MISC(site, Title = "A {"}site{"}", howpublished = {\url{https://example.org/site}}, year = 2021)
@article{soon, title = {Coming}, author = {Gil Gray}, year = {in press}}
@Comment{jabref-meta: databaseType:bibtex;}
"""


@pytest.fixture
def bib(tmp_path):
    (tmp_path / "references.bib").write_text(BOOKS, encoding="utf-8")
    return [tmp_path / "references.bib"]


def both(report):
    return report.text, " ".join(report.html.text.split())


def test_the_list_stands_between_the_body_and_the_appendices(bib):
    report = Exported(
        "# Appendix: Side\nAlso [@abel2001].",
        "# One\nSee [@bell2002, p. 3] and [@bell2002;\n@abel2001].",
        bibliography=bib,
    )
    for text in both(report):
        assert "See [1, p. 3] and [1], [2]." in text and "Uncited" not in text
        order = r"Contents.*References.*Side.*See.*References ?\[1\] B. Bell.*A. Äbel.*Also \[2\]"
        assert re.search(order, text)


def test_without_a_citation_there_is_no_list_and_no_file_is_read(bib):
    bib[0].write_text("@book{")
    assert all("References" not in text for text in both(Exported("# One", bibliography=bib)))


def test_citations_work_wherever_there_is_prose(bib, tmp_path):
    (tmp_path / "a.png").write_bytes(png())
    report = Exported(
        "# Head [@abel2001]\n\n| a |\n|-|\n| cell [@abel2001] |\n\nTable: Caption [@abel2001].",
        "![Picture [@abel2001]](a.png)\n\n- *item [@abel2001]*[^a]\n\n[^a]: Note [@abel2001].",
        shown({"text/markdown": "Said [@bell2002]."}, ttt={"into": "summary"}),
        shown({"text/html": pd.DataFrame({"a": ["data [@abel2001]", "b[@id]"]}).to_html()}),
        folder=tmp_path,
        bibliography=bib,
    )
    for text in both(report):
        for word in ("Head", "cell", "Caption", "Picture", "item", "Note", "data"):
            assert text.count(f"{word} [2]") == 1
        assert "Said [1]" in text and "b[@id]" in text
    assert [note[:13] for note in report.document.notes] == ["cell 4: [@id]"]


def test_what_is_no_citation_stays_as_it_is():
    text = (
        "`[@a]` <code>[@a]</code> \\[@a] [\\@a] &#91;@a] $[@a]$ [me@a.org] ann@a.org "
        "[@name](https://a.org) [@ref] [see [@a]](https://c.org)\n\n    [@a]\n\n[@ref]: https://b.org"
    )
    check_citations([new_markdown_cell(text)], [])
    report = Exported(text)
    assert report.text.count("[@a]") == 7 and "[me@a.org] ann@a.org" in report.text
    assert [x.text for x in report.html.select("a[href^=https]")] == ["@name", "@ref", "see [@a]"]
    assert not report.document.notes


def test_what_is_nearly_a_citation_gets_a_note(bib):
    notes = Exported("[see @abel2001] [@abel2001, *p.* 3]", bibliography=bib).document.notes
    assert len(notes) == 2 and all("printed as typed" in note for note in notes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(bib, encoding):
    (other := bib[0].with_name("mine.bib")).write_bytes(
        EXPORTS.replace("\n", "\r\n").encode(encoding)
    )
    cited = "[@muller1999learning; @o'neil_noughts_2020; @dee2017; @DBLP:conf/x/Eve16.1, @site] "
    cited += "[@soon] and [@abel2001]"
    check_citations([new_markdown_cell(cited)], [*bib, other])
    text = both(Exported(cited, bibliography=[*bib, other]))[1]
    for part in (
        "A. Müller and B. Bell", "On ϵ-greedy play & 5% luck", "Journal of Games B",
        "Noughts and Crosses,” Sep. 2020", "https://example.org/a_b?x=1%20",
        "2017, arXiv:1701.00001",
        "R. Eve and F. Fox", "Self-Play with λ", "Meeting on Games, 2016", "10.1000/978-3_4",
        "https://example.org/site", "2021", "Coming,” in press", "Äbel",
    ):  # fmt: skip
        assert part in text


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("@book{a,\n title = {Open,\n year = 1\n", "line 5: This entry .*end of file"),
        ("@book{a,\n title = {x}\n year = 1}", "line 6: A comma or } is missing after title"),
        ("@book{a, title = {x},\n\n@book{b,}", "line 5: This entry can't be read.*@book"),
        ("@book{title = {x}}", "line 5: This entry can't be read. Expected comma after entry key"),
        ("@book a, title = {x}}", "line 5: @book needs a {"),
        ("@book{a, title {x}}", "line 5: This entry can't be read. Expected a `=`"),
        ("@book{, title = {x}}", "line 5: The entry needs a key"),
        ("@book{a, title = ,}", "line 5: title has no value"),
        ("@book{a, journal = Nature}", "line 5: Put the value of journal in braces"),
        ("@book{bell2002,}", "line 5: The key bell2002 is taken by references.bib, line 3"),
        ("@book{a, title = {x\\}}", "line 5: This entry can't be read"),
    ],
)
def test_a_damaged_file_names_its_line(bib, entry, cause):
    bib[0].write_text(BOOKS + entry, encoding="utf-8")
    with pytest.raises(InputError, match=f"^references.bib, {cause}"):
        check_citations([new_markdown_cell("[@abel2001; @a]")], bib)
    with pytest.raises(InputError, match=f"references.bib, {cause}"):
        Exported("[@abel2001; @a]", bibliography=bib)


@pytest.mark.parametrize(
    "source",
    [
        'nb.say("So [@bel2002].")',
        'nb.say(rf"""\n    {x:.2f} $\\eta$ [@abel2001; @bel2002, p. {n}].\n    """)',
        'nb.say("So " + ("[@bel2002]" if rare else "no"), into="summary")',
        '%matplotlib inline\nnb.figure(plot, "name", caption="As [@bel2002].")',
        'nb.table(frame, "name", "As {} [@bel2002].".format(x))',
        'if a:\n    text = "No."\nelse:\n    text = "[@bel2002]"\nnb.say(f"So {text}")',
        'display(Markdown(" ".join(["So", "[@bel2002]"])))',
    ],
)
def test_an_unknown_key_is_found_before_anything_runs(bib, source):
    for cell in (new_code_cell(source), new_markdown_cell("So[^a].\n\n[^a]: [@bel2002]")):
        cell.metadata.ttt_place = "01_a.ipynb, cell 4"
        with pytest.raises(
            InputError, match=r"^01_a.ipynb, cell 4: .*bel2002.*nearest is bell2002"
        ):
            check_citations([cell], bib)


@pytest.mark.parametrize(
    "source",
    [
        '# Try it: this\nnb.say("[@wrong]")',
        '@cache\ndef f():\n    """As in [@wrong]."""\n    return a[b @ c]  # [@wrong]',
        'tree.find("a[@id]")\nprint("see [@wrong]")\nre.compile("[@a-z]")',
        "nb.say(f\"{len(tree.findall('.//*[@id]'))} of them\")",
        'path = "a[@id]"\nnb.say(f"It is `{path}`.")',
        'x = "a[@id]"\nfind(x)\nx = "Found."\nnb.say(x)',
        'nb.say(f"[@{key}] [@bell{year}]")\nnb.say("[@KEY]".replace("KEY", key))',
        'nb.table(pd.DataFrame(["[@id]"]), "name", "Paths.")\nplt.figure("[@id]")',
        'nb.say("[@wrong]"',
    ],
)
def test_other_strings_raise_no_alarm(source):
    check_citations([new_code_cell(source)], [])


def test_a_citation_needs_a_file_and_a_computed_key_is_checked_too(bib):
    with pytest.raises(InputError, match=r"^cell 1: .*no references\.bib"):
        check_citations([new_markdown_cell("[@a]")], [])
    with pytest.raises(InputError, match=r"^cell 1: .*nearest is abel2001"):
        Exported(shown({"text/markdown": "[@Abel2001]"}), bibliography=bib)


def test_a_notebook_alone_takes_the_nearest_file(bib, tmp_path):
    (folder := tmp_path / "notebooks" / "studies").mkdir(parents=True)
    (folder.parent / "references.bib").write_text("@book{bell2002, title={Nearer}}")
    notebook = new_notebook(cells=[new_markdown_cell("[@bell2002]")])
    pdf, _ = ReportExporter().from_notebook_node(notebook, {"metadata": {"path": str(folder)}})
    assert "Nearer" in PdfReader(io.BytesIO(pdf)).pages[-1].extract_text()


def test_keys_and_the_list_are_not_spell_checked(bib, tmp_path):
    document = Exported("Wrongg[@abel2001; @unread]here.", bibliography=bib).document
    (found,) = misspellings(document, TitlePage(), tmp_path / "words.txt")
    assert "Wrongg" in found


def test_a_missing_character_names_its_entry(bib):
    bib[0].write_text(BOOKS.replace("Second", "\u0378"), encoding="utf-8")
    with pytest.raises(InputError, match=r"^references.bib, line 3: .*U\+0378"):
        Exported("[@bell2002]", bibliography=bib)


def test_the_projects_own_sources_print():
    file = Path(__file__).parents[2] / "references.bib"
    keys = list(read_entries([file]))
    report = Exported(" ".join(f"So [@{key}]." for key in keys), bibliography=[file])
    assert len(report.html.select("[role='doc-bibliography'] li")) == len(keys)
