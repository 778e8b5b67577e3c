"""Whole builds, in scratch projects: none reads the user's settings.toml."""

import json
import re
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ttt_lab.cli import main
from ttt_lab.report import kernel

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
FEW_SEEDS = "[exploration]\nseeds = 6\n[learning_rates]\nseeds = 6\n[appendix]\nseeds = 6\n"
LOAD = "import ttt_core as ttt\nsettings = ttt.Settings.load()"
DRAW = "from ttt_core import notebook as nb\nnb.figure(nb.draw_game([4]), {!r}, 'A game.')"


def write(name, *cells, **metadata):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells, metadata=metadata), Path("notebooks", name))


def report_text():
    html = Path("report/report.html").read_text(encoding="utf-8")
    return " ".join(BeautifulSoup(html, "html.parser").body.get_text().split())


def results():
    paths = (*Path().glob("report/[!.]*"), *Path().glob("figures/[!.]*"))
    return {path: path.read_bytes() for path in paths}


def build_ours(settings, capsys, edit=lambda text: text):
    for path in NOTEBOOKS.glob("0[1-6]_*.ipynb"):
        text = edit(path.read_text(encoding="utf-8"))
        Path("notebooks", path.name).write_text(text, encoding="utf-8")
    shutil.copy(NOTEBOOKS / "board.png", "notebooks")
    shutil.copy(NOTEBOOKS.parent / "references.bib", ".")
    Path("settings.toml").write_text(settings + FEW_SEEDS)
    assert main(["report"]) == 0, capsys.readouterr().err
    # Words that are typed in a notebook are its author's business; the package's are ours.
    typed = "".join(path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("*.ipynb"))
    said = capsys.readouterr().out
    assert [word for word in re.findall(r'\d: "(\w+)"', said) if word not in typed] == []
    assert "0 of 10 are recorded. Play them with `make play`" in said.splitlines()[-1]
    return report_text()


@pytest.mark.usefixtures("no_kernels", "rough_figures")
def test_an_agent_that_learns_nothing_gets_a_true_report(project, capsys):
    text = build_ours("[report]\nparts = [1]\n[training]\nlearning_rate = 0\nepochs = 3\n", capsys)
    assert "exact score is 0.5000, and it can be beaten" in text
    assert "0 of 10 games between the author and the agent are recorded. To play them" in text
    assert not Path("report/games.csv").exists()
    board = text[text.index("0 of 10 games between the author and the agent are recorded. To") :]
    assert board.index("These games don't count") < board.index("Scripted opponents")
    assert "It plays no better than chance" in text
    assert "cannot be beaten" not in text
    assert "Part 2" not in text and "Part 3" not in text and "The learning rate." not in text
    assert Path("figures/part1-loss.svg").exists()
    assert not Path("figures/part2-scores.png").exists()


@pytest.mark.usefixtures("no_kernels", "rough_figures")
def test_unusual_settings_are_described_and_the_try_it_cells_work(project, capsys):
    unusual = "opponent = 'self'\nalgorithm = 'sarsa'\nlearning_rate_decay = 0.3\ntest_games = 1\n"

    names = iter(range(99))

    def run_the_try_it_cells(text):
        text = re.sub(r'\\"trial\\"', lambda _: f'\\"trial{next(names)}\\"', text)
        return text.replace("# Try it", "# Tried")

    network = "[network]\ndouble = false\nsymmetry = false\nhidden = [3, 20, 4]\n"
    text = build_ours(f"[training]\nepochs = 1\n{unusual}{network}", capsys, run_the_try_it_cells)
    assert "This run uses SARSA" in text and "This run trains by self-play" in text
    assert "Part 2. We compare learning rates η on 6 seeds each" in text
    assert text.index("Conclusions", text.index("Why the rate")) < text.index("The learning rate. ")
    assert "as in plain DQN" in text and "fully connected hidden layers of 3, 20 and 4" in text
    assert re.search(r"Part 3\. A Q-network with 362 weights.{20,60} can be beaten", text)
    assert "Your experiment" in text
    assert "departs from the assignment’s rule by SARSA’s target" in text.partition("Contents")[0]
    assert "after its reply" not in text and "our rewards" not in text
    assert not re.search(r"(\d\.\d+)–\1\)", text)
    assert not re.search(r"\b(nan|inf)\b", text)


@pytest.mark.skipif(not (NOTEBOOKS / "studies").exists(), reason="a hand-in has no studies")
@pytest.mark.usefixtures("no_kernels", "rough_figures")
def test_the_studies_are_a_volume_of_their_own(project, capsys):
    Path("notebooks/studies").mkdir()
    shutil.copy(NOTEBOOKS / "studies/05_network_parts.ipynb", "notebooks/studies")
    shutil.copy(NOTEBOOKS.parent / "references.bib", ".")
    write("01_a.ipynb", DRAW.format("main"))
    Path("settings.toml").write_text(
        "[network]\nepochs = 2\ntarget_every = 1\n[network_study]\nseeds = 6"
    )
    assert main(["report"]) == 0
    before = results()
    assert main(["studies"]) == 0
    assert {path: path.read_bytes() for path in before} == before
    html = Path("report/studies.html").read_text(encoding="utf-8")
    text = " ".join(BeautifulSoup(html, "html.parser").get_text().split())
    assert "no target network would change nothing" in text
    assert re.search(r"no measurable gain from [^.]*Double DQN", text)
    assert Path("figures/studies/parts-bias.svg").exists()
    assert main(["clean"]) == 0
    assert results() == {}


def test_rebuilding_and_cleaning_touch_only_the_builds_own_files(project, capsys):
    write("01_a.ipynb", DRAW.format("old"))
    assert main(["report"]) == 0
    mine = {Path("figures/mine.png"): b"mine", Path("report/games.csv"): b"games"}
    for path, content in mine.items():
        path.write_bytes(content)
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2])"
    write(
        "01_a.ipynb",
        DRAW.format("new"),
        plot,
        "# Try it: divide\n1 / 0",
        new_markdown_cell("A tpyo."),
    )
    write("Untitled.ipynb", "1 / 0")

    assert main(["report"]) == 0
    first, said = results(), capsys.readouterr().out
    assert {path.name for path in first} == {
        "report.pdf", "report.html", "games.csv", "mine.png", "new.png", "new.svg",
    }  # fmt: skip
    assert '01_a.ipynb, cell 4: "tpyo"' in said and "Untitled.ipynb is left out" in said
    assert "Line2D" not in report_text()
    assert main(["report", "--strict"]) == 1
    assert results() == first
    assert main(["clean"]) == 0
    assert results() == mine


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (
            "x = 1\ny = x / 0",
            "02_b.ipynb, cell 2: ZeroDivisionError: division by zero\n  line 2: y",
        ),
        ("import os; os._exit(3)", "02_b.ipynb, cell 2: Python stopped dead, with exit code 3."),
        (new_markdown_cell(r"$\foo$"), "02_b.ipynb, cell 2: Can't typeset"),
    ],
)
def test_a_failed_build_says_where_and_keeps_the_old_report(project, capsys, cell, message):
    Path("report").mkdir()
    Path("report/report.pdf").write_bytes(b"old")
    write("01_a.ipynb", LOAD, ttt={"part": 1})
    write("02_b.ipynb", LOAD, cell, ttt={"part": 1})
    assert main(["report"]) == 1
    assert message in capsys.readouterr().err
    assert results() == {Path("report/report.pdf"): b"old"}


def test_a_failed_build_lists_every_fault_once(project, capsys):
    link = new_markdown_cell("[Figure](#later) $\\foo$")
    write(
        "01_a.ipynb", link, "1 / 0", "print('<a id=later></a>')", new_markdown_cell("![](no.png)")
    )
    write("02_b.ipynb", "[][1]")
    assert main(["report"]) == 1
    places = re.findall(r"(\w+)\.ipynb, cell (\d): (\S+)", capsys.readouterr().err)
    assert sorted(map(" ".join, places)) == [
        "01_a 1 Can't", "01_a 2 ZeroDivisionError:", "01_a 4 Can't", "02_b 1 IndexError:",
    ]  # fmt: skip


def test_wrong_files_are_refused_before_anything_runs(project, capsys):
    write("01_a.ipynb", "open('ran', 'w')")
    Path("settings.toml").write_text("[learning_rates]\nrates = [1.5]")
    assert main(["report"]) == 1
    Path("settings.toml").write_text("")
    Path("notebooks/02_b.ipynb").write_text("{<<<")
    assert main(["report"]) == 1
    assert re.search(r"(?s)rates must be.*02_b.ipynb is not a readable", capsys.readouterr().err)
    assert not Path("notebooks/ran").exists()


def test_the_users_kernels_and_start_up_scripts_are_ignored(project, tmp_path, monkeypatch):
    for path, text in {
        "kernels/python3/kernel.json": json.dumps({"argv": ["nothing"], "display_name": "x"}),
        "profile_default/startup/a.py": "intruder = 1",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    for name in ("JUPYTER_PATH", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    code = f"import sys\nprint(sys.prefix == {sys.prefix!r}, 'intruder' in dir())"
    write("01_a.ipynb", code, kernelspec={"name": "other", "display_name": "Other"})
    assert main(["report"]) == 0
    assert "True False" in report_text()


def test_a_kernel_that_fails_to_start_is_started_again(project, monkeypatch):
    arguments = ["--transport=nonsense"]
    environment = kernel._environment
    tries = []

    def mend_the_second_try(scratch):
        tries.append(scratch)
        if len(tries) == 2:
            arguments.clear()
        return environment(scratch)

    monkeypatch.setattr(kernel, "KERNEL_ARGUMENTS", arguments)
    monkeypatch.setattr(kernel, "_environment", mend_the_second_try)
    write("01_a.ipynb", "print('it', 'ran')")
    assert main(["report"]) == 0
    assert len(tries) == 2 and "it ran" in report_text()


def test_train(project, capsys):
    Path("settings.toml").write_text("[training]\nepochs = 1")
    assert main(["train", "--seed", "5", "--save", "a.npz"]) == 0
    assert re.search(
        r"(?s)400 games with seed 5.*It can be beaten: X\d O\d", capsys.readouterr().out
    )
    assert Path("a.npz").exists()
    assert main(["train", "--preset", "optimal"]) == 0
    assert re.search(r"(?s)this agent.*0\.9778\n.*It cannot be beaten", capsys.readouterr().out)
    assert main(["train", "--preset", "optimum"]) == 1
    assert "Did you mean optimal?" in capsys.readouterr().err
