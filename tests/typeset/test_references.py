"""Every field of a source that IEEE style shows reaches the page."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typeset.exported import Exported

from ttt_lab.typeset.bibtex import Entry, read_entries
from ttt_lab.typeset.ieee import formatted
from ttt_lab.typeset.tex_text import plain_text

KINDS = [
    "article", "book", "booklet", "conference", "dataset", "inbook", "incollection",
    "inproceedings", "manual", "mastersthesis", "misc", "online", "patent", "phdthesis",
    "proceedings", "report", "software", "techreport", "thesis", "unpublished", "madeup",
]  # fmt: skip
FIELDS = [
    "author", "editor", "translator", "title", "subtitle", "journal", "booktitle", "eventtitle",
    "series", "edition", "version", "volume", "number", "chapter", "pages", "type", "school",
    "institution", "organization", "address", "publisher", "howpublished", "month", "year", "note",
    "doi", "url", "urldate",
]  # fmt: skip


def is_shown(kind, name, names=FIELDS):
    return not (kind == "article" and "journal" in names and name in ("publisher", "address"))


def as_listed(tmp_path, bibtex):
    (tmp_path / "a.bib").write_text(bibtex, "utf-8")
    (entry,) = read_entries([tmp_path / "a.bib"]).values()
    return formatted(entry).text


@given(st.sampled_from(KINDS), st.sets(st.sampled_from(FIELDS)))
def test_any_kind_of_entry_keeps_any_of_its_fields(kind, names):
    fields = {name: f"Q{name}z" for name in names}
    text = formatted(Entry("key", kind, fields, "")).text
    fields = {name: fields[name] for name in names if is_shown(kind, name, names)}
    assert [value for value in fields.values() if text.count(value) != 1] == []


def test_they_all_reach_the_pdf_and_the_web_page(tmp_path):
    entries = (
        f"@{kind}{{{kind}, {', '.join(f'{name} = {{Q{kind}{name}z}}' for name in FIELDS)}}}"
        for kind in KINDS
    )
    (tmp_path / "a.bib").write_text("\n".join(entries))
    report = Exported(" ".join(f"[@{kind}]" for kind in KINDS), bibliography=[tmp_path / "a.bib"])
    for text in (report.text, report.html.text):
        lost = [(kind, name) for kind in KINDS for name in FIELDS if f"Q{kind}{name}z" not in text]
        assert [pair for pair in lost if is_shown(*pair)] == []


@pytest.mark.parametrize(
    ("bibtex", "expected"),
    [
        (
            "@phdthesis{a, title={T}, author={Ex, A and others}, year=1989, school={S College}}",
            "A. Ex et al., “T,” Ph.D. dissertation, S College, 1989.",
        ),
        (
            "@techreport{a, title={T}, author={B Ex}, year=1994, number={TR 1}, institution={L}}",
            "B. Ex, “T,” L, Tech. Rep. TR 1, 1994.",
        ),
        (
            "@software{a, title={T}, author={{A and B, Inc.}}, year=2020, url={https://a.org}}",
            "A and B, Inc., T, 2020. [Online]. Available: https://a.org",
        ),
        (
            "@article{a, author={van den Ex, G.M. Jean-Bob and Ex, Jr., Al and Ö Ex}, title={Why?},"
            "journal={J}, volume=8, number=3, pages={1 - 9}, month=sep, year=1992, doi={10.1/a_b}}",
            "G. M. J.-B. van den Ex, A. Ex, Jr., and Ö. Ex, “Why?” J, vol. 8, no. 3, pp. 1–9, "
            "Sep. 1992, doi: 10.1/a_b.",
        ),
        (
            "@incollection{a, title={T}, booktitle={B}, editor={A Ex and B Ex}, author={C Ex},"
            "edition=2, address={Paris}, publisher={P}, date={2001-02-03}, pages=7}",
            "C. Ex, “T,” in B, A. Ex and B. Ex, Eds., 2nd ed., Paris: P, Feb. 3, 2001, p. 7.",
        ),
        (
            "@patent{a, title={T}, author={Ex, GJ and Al Ex 0001}, nationality={U.S.}, number=12,"
            'month=jun # "~13", year=2017}',
            "G. J. Ex and A. Ex, “T,” U.S. Patent 12, Jun. 13, 2017.",
        ),
        (
            "@inproceedings{a, booktitle={B}, location={Rome}, address={Oslo}, publisher={P}}",
            "in B, Rome, Oslo: P.",
        ),
        (
            "@misc{a,\n% title = {Old},\n title = {New}, % why\n title = {Twice}, year = 1}",
            "“New,” 1.",
        ),
    ],
)
def test_the_usual_kinds(bibtex, expected, tmp_path):
    assert as_listed(tmp_path, bibtex) == expected


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"3{\texttimes}3 and 4$\times$4", "3×3 and 4×4"),
        (r"{\H o} \'y {\L} \c{c} {\'\i}", "ő ý Ł ç í"),
        (r"100% of R&D, 5\% \& \#1 a_b", "100% of R&D, 5% & #1 a_b"),
        (r"\mbox{one} \textsc{two} {\em three} \texttt{four}", "one two three four"),
        (r"TD($\lambda$) costs \$5 -- ``really''", "TD(λ) costs $5 – “really”"),
        (r"Only $5", "Only $5"),
        (r"A \madeup{word} in {\LaTeX}", r"A \madeup word in LaTeX"),
        (r"{\textless}i{\textgreater}a\textless{}/i\textgreater{} \textless 5", "a < 5"),
        (r"<i>E. coli</i> in $n^{10}$ and H$_2$O", "E. coli in n¹⁰ and H₂O"),
        (r"a\textendash b\textquoteright s \textemdash{} c\ldots", "a–b’s — c…"),
    ],
)  # fmt: skip
def test_tex_in_a_field(tex, text):
    assert plain_text(tex) == text


def test_a_key_may_be_an_address(tmp_path):
    (tmp_path / "a.bib").write_text("@misc{https://doi.org/10.1/a.2, title = {Found}}")
    report = Exported("See [@https://doi.org/10.1/a.2].", bibliography=[tmp_path / "a.bib"])
    assert "See [1]." in report.text and "Found" in report.text
