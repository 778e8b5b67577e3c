"""`ttt studies NOTEBOOK`: a study by itself."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell as text

from ttt_core.support.errors import InputError
from ttt_lab.cli.notebooks import find_notebook, find_study

DRAW = """
from matplotlib.figure import Figure
from ttt_core import notebook as nb
nb.figure(Figure((1, 1)), "{}", "A drawing.")
"""


@pytest.fixture
def named(author):
    studies = ("02_tree_search", "05_blackjack", "05_blackjack-Copy1", "07_card_duel", "10_search")
    for name in ("01_game", "05_play", "tutorial", *(f"studies/{x}" for x in studies)):
        author.write(name, "1")
    return author


def results():
    files = (x for folder in ("report", "figures") for x in Path(folder).rglob("[!.]*"))
    return {path.as_posix(): path.read_bytes() for path in files if path.is_file()}


def printed(name):
    html = Path("report", f"{name}.html").read_text(encoding="utf-8")
    return " ".join(BeautifulSoup(html, "html.parser").body.get_text().split())


@pytest.mark.parametrize("folder", [".", "notebooks", "notebooks/studies"])
def test_a_study_is_named_as_people_type_it(named, project, monkeypatch, folder):
    monkeypatch.chdir(folder)
    wanted = project / "notebooks/studies/05_blackjack.ipynb"
    for typed in (
        "05_blackjack", "05_blackjack.ipynb", "05", "5", "blackjack", "Blackjack", "5-blackjack",
        "notebooks/studies/05_blackjack.ipynb", r".\notebooks\studies\05_blackjack.ipynb",
        "studies/05_blackjack", "./05_blackjack.ipynb", str(wanted),
    ):  # fmt: skip
        assert find_study(project, typed) == wanted, typed
    assert find_study(project, "duel").stem == "07_card_duel"
    assert find_study(project, "search").stem == find_study(project, "10").stem == "10_search"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("blakjack", "no notebook called blakjack. Did you mean 05_blackjack?"),
        ("9", "no notebook called 9. Choose from: 02_tree_search, 05_blackjack, 07_card_duel, 10"),
        ("", "no notebook called"),
        ("notebooks/studies/", "no notebook called 'notebooks/studies/'"),
        ("card", "card could be 07_card_duel or 08_card_trick."),
        ("01_game", "01_game.ipynb is not a study. It belongs to the report"),
        ("notebooks/05_play.ipynb", "05_play.ipynb is not a study. It belongs to the report"),
        ("tutorial", "tutorial.ipynb is not a study. `ttt pdf`"),
        ("05_blackjack-Copy1", "is a draft"),
        ("../05_blackjack.ipynb", "is not one of the notebooks in"),
    ],
)
def test_a_wrong_name_is_refused_before_anything_runs(named, typed, message):
    Path("../05_blackjack.ipynb").touch()
    if typed == "card":
        named.write("studies/08_card_trick", "1")
    assert named.build("studies", "2", typed, status=1) == []
    assert message in named.said


def test_the_lab_takes_the_same_names_from_both_volumes(named, project):
    assert find_notebook(project, "play") == project / "notebooks/05_play.ipynb"
    assert find_notebook(project, "tutorial").stem == "tutorial"
    assert find_notebook(project, "7").stem == "07_card_duel"
    with pytest.raises(InputError, match="5 could be 05_play or 05_blackjack"):
        find_notebook(project, "5")


def test_an_excerpt_has_its_own_files_and_shares_its_outputs(author, no_kernels):
    for number, name in enumerate("abc", 1):
        author.write(
            f"studies/0{number}_{name}", text(f"# On {name}"), DRAW.format(name), sealed=True
        )
    assert author.build("studies", "b") == ["02_b"]
    assert set(results()) == {
        "report/studies-02_b.pdf", "report/studies-02_b.html",
        *(f"figures/studies/02_b/{name}" for name in ("b.png", "b.svg")),
    }  # fmt: skip
    assert author.build("studies") == ["01_a", "03_c"]
    before = results()
    assert author.build("studies", "3", "1", "01_a") == author.build("studies", "2") == []
    assert author.build("studies", "1", "--fresh") == ["01_a"]
    assert author.build("studies") == []
    assert results().items() > before.items()
    both = printed("studies-01+03")
    assert "Chapters 1 and 3 of the full volume" in both and "3 On c" in both and "On b" not in both

    Path("report/studies-02_b-annotated.pdf").write_text("mine")
    Path("notebooks/studies/02_b.ipynb").unlink()
    author.build("clean")
    assert list(results()) == ["report/studies-02_b-annotated.pdf"]
    assert not Path("figures/studies").exists()


def test_only_a_link_that_leads_nowhere_in_the_whole_volume_fails(author, no_kernels):
    author.write("studies/01_a", text('<a id="first"></a>\n# First'), DRAW.format("drawn"))
    author.write("studies/02_b", text("# Second\n\nSee [Figure](#drawn) in [Section](#first)."))
    assert author.build("studies", "2") == []
    assert "See a figure in Chapter 1 of the full volume in Chapter 1 of" in printed("studies-02_b")
    author.build("studies")
    assert "See Figure 1 in Chapter 1." in printed("studies")
    author.write("studies/02_b", text("# Second\n\nSee [Figure](#undrawn)."))
    author.build("studies", "2", status=1)
    assert "[Figure](#undrawn) leads to nothing" in author.said


def test_an_excerpts_conclusions_are_set_apart_from_its_last_section(author, no_kernels):
    say = "from ttt_core import notebook as nb\nnb.say('- A finding.', into='conclusions')"
    author.write("studies/01_a", text("# First"), say, text("1. Try this."))
    author.write("studies/02_b", text("# Second"))
    author.build("studies", "1")
    assert "Try this.For the volume’s conclusions:A finding." in printed("studies-01_a")
    author.build("studies", "2")
    assert "conclusions" not in printed("studies-02_b")
