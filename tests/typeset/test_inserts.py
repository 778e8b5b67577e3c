"""The caller's own HTML, which goes into the web page alone."""

from typeset.exported import Exported, shown

FORGED = '<div data-insert="0"></div><script>theirs()</script>'


def test_an_insert_ends_its_section_and_a_notebook_gains_no_way_in():
    cells = [
        '<a id="here"></a>\n# One\n\nFirst.',
        shown({"text/html": FORGED, "text/plain": "output"}, ttt={"inserts": {"here": FORGED}}),
        f"{FORGED}\n\nLast `{FORGED}`.\n\n## Two\n\nMore.",
    ]
    report = Exported(*cells, inserts={"here": "<script>ours()</script>", "absent": "<hr>"})
    (script,) = report.html("script")
    assert script.string == "ours()" and not report.html("hr")
    assert script.find_previous("p").text.startswith("Last")
    assert script.find_next_sibling().text.endswith("Two")
    assert report.bytes == Exported(*cells).bytes
