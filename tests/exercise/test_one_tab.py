"""exercise/colab.ipynb. `.ci/colab` runs the last test, with Colab's versions."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
import student
from in_process import ipython_in
from lab_fixtures import wait_for
from packaging.requirements import Requirement
from playwright.sync_api import expect

from ttt_lab.cli import main
from ttt_lab.report.questions import PROMPT, questions_in
from ttt_lab.report.starter import own_files

ROOT = Path(__file__).parents[2]
VERSIONS = Path(__file__).with_name("colab-versions.txt").read_text(encoding="utf-8")
IS_IDLE = """() => window.Jupyter?.notebook?.kernel?.is_connected() && !Jupyter.notebook.kernel_busy
    && !document.querySelector(".code_cell.running")"""


def notebooks_of(game):
    files = {name.as_posix(): x.decode() for name, x in own_files(True, game).items()}
    return files, {k: nbformat.reads(v, 4) for k, v in files.items() if k.endswith(".ipynb")}


def test_our_requirements_admit_colabs_versions():
    theirs = dict(re.findall(r"(?m)^([\w-]+)==(.*)", VERSIONS))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    shared = [x for x in map(Requirement, project["dependencies"]) if x.name in theirs]
    assert {"ipywidgets", "numba", "psutil"} <= {each.name for each in shared}
    assert [x.name for x in shared if not x.marker and theirs[x.name] not in x.specifier] == []


@pytest.mark.parametrize("game", ["tic-tac-toe", "nim"])
def test_it_has_the_folders_files_tutorial_and_questions(game):
    files, notebooks = notebooks_of(game)
    cells = notebooks.pop("colab.ipynb").cells
    sources = [cell.source for cell in cells]
    for name in ("settings.toml", "simulator.py", "learner.py", "network.py", "words.txt"):
        assert f"%%writefile {name}\n{files[name]}".strip() in sources
    for cell in notebooks.pop("notebooks/tutorial.ipynb").cells[1:-1]:
        assert cell.source in sources
    questions = questions_in([cell for notebook in notebooks.values() for cell in notebook.cells])
    assert len(questions) == sum(source.startswith("%%answer") for source in sources) == 9
    for question in questions:
        asked = sources[sources.index(f"%%answer {question.title}\n{PROMPT}") - 1]
        assert asked.lstrip("#") == question.cell.source.lstrip("#")


def test_its_commands(tmp_path, monkeypatch, capsys):
    downloads = []
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    monkeypatch.setitem(
        sys.modules, "google.colab.files", SimpleNamespace(download=downloads.append)
    )
    with ipython_in(tmp_path) as shell:

        def run(source):
            shell.run_cell(source)
            return "".join(capsys.readouterr())

        assert "%exercise first" in run("%load_ext ttt_lab.one_tab\n%ttt check")
        run('%exercise "my report" --game "nim(heaps=[2, 3])"')
        run("%%writefile simulator.py\n# mine")
        assert "my report" in run('%exercise "my report"')  # as after Run all
        assert Path.cwd() == tmp_path / "my report" and not Path("my report").exists()
        assert Path("simulator.py").read_text() == "# mine\n"

        assert "Not answered" in run(f"%%answer Results\n{PROMPT}")
        assert "Saved 3 words" in run("%%answer results\nIt is $\\frac{1}{2}$.")
        assert r"\\frac{1}{2}" in Path("notebooks/02_q_learning.ipynb").read_text("utf-8")
        assert "No question has the title 'Reslts'" in run("%%answer Reslts\nLost?")

        for status, offered in ((1, []), (0, ["report.pdf", "handin.zip"])):
            shell.system = lambda _, status=status: shell.user_ns.update(_exit_code=status)
            run("%ttt handin")
            assert [Path(path).name for path in downloads] == offered


@pytest.fixture
def python():
    """An interpreter with Colab's versions, and without our package."""
    return os.getenv("TTT_COLAB_PYTHON") or pytest.skip(".ci/colab runs this")


@pytest.fixture
def classic_notebook(python, tmp_path):
    home, token = tmp_path / "jupyter", secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token}
    del environment["PYTHONPATH"]
    command = [python, "-m", "notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    with socket.create_server(("127.0.0.1", 0)) as probe:  # the classic server can't pick a port
        command.append(f"--port={probe.getsockname()[1]}")
    process = subprocess.Popen(command, cwd=tmp_path, env=environment)
    try:
        wait_for(lambda: list(home.glob("nbserver-*-open.html")), process, "The notebook")
        port = json.loads(next(home.glob("nbserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}/notebooks/colab.ipynb?token={token}"
    finally:
        process.terminate()
        process.wait(60)


def worked_notebook():
    notebook = notebooks_of(None)[1]["colab.ipynb"]
    cells = {cell.id: cell for cell in notebook.cells}
    cells["write-settings"].source = student.shortened(cells["write-settings"].source)
    cells["write-simulator"].source = "%%writefile simulator.py\n"
    cells["write-simulator"].source += student.SIMULATORS["tic-tac-toe"]
    cells["write-learner"].source = student.solved(cells["write-learner"].source)
    cells["write-network"].source = f"%%writefile network.py\n{student.NETWORK}"
    for cell in notebook.cells:
        cell.source = cell.source.replace(PROMPT, "This text was written by a test.")
    return notebook


def play_ten(board):
    marks = board.get_by_title(re.compile(": [XO]"))
    for number in range(1, 11):
        expect(board).to_contain_text(f"counts: game {number} of 10")
        while f"recorded: game {number} " not in board.inner_text():
            shown = board.get_by_role("status").inner_text()
            count = marks.count()
            board.locator("button.ttt-open").first.click()
            expect(marks).not_to_have_count(count)
            expect(board.get_by_role("status")).not_to_have_text(shown, use_inner_text=True)
        if number < 10:
            board.get_by_role("button", name="New game").click()


def test_from_installing_to_the_hand_in(python, browser, classic_notebook, tmp_path, capsys):
    def installed():
        listing = subprocess.check_output([python, "-m", "pip", "list", "--format=freeze"])
        return set(listing.decode().split())

    def run_cells(first, last):
        page.evaluate(f"Jupyter.notebook.execute_cell_range({first}, {last})")
        page.wait_for_function(IS_IDLE)
        assert page.locator(".output_error, .ttt-error").all_inner_texts() == []

    before, notebook = installed(), worked_notebook()
    assert {"ipywidgets==7.7.1", "notebook==6.5.7"} <= before
    shutil.copy(os.environ["TTT_WHEEL"], tmp_path)
    nbformat.write(notebook, tmp_path / "colab.ipynb")
    after_the_board = [cell.id for cell in notebook.cells].index("play-board") + 1

    page = browser.new_page(viewport={"width": 1366, "height": 900})
    page.set_default_timeout(600_000)
    expect.set_options(timeout=60_000)
    with page.expect_websocket() as connection:
        page.goto(classic_notebook)
    # For its first seconds the page looks for older widgets, and loses touch with any new ones.
    connection.value.wait_for_event("framereceived", lambda frame: "comm_info_reply" in str(frame))
    page.wait_for_function(IS_IDLE)
    run_cells(0, after_the_board)
    assert before < installed()
    expect(page.locator(".output", has_text="Not yet")).to_have_count(0)
    stepper, board = page.locator(".ttt-panel").all()
    stepper.get_by_role("button", name="Next step").click()
    expect(stepper).to_contain_text("step 2 of")
    play_ten(board)

    run_cells(after_the_board, len(notebook.cells))
    said = page.locator(".output").last
    expect(said).to_contain_text("[x] Games: 10 of 10")
    expect(said).to_contain_text("[x] Questions: all are answered")
    with page.expect_download() as download:
        said.get_by_role("link", name="handin.zip").click()
    download.value.save_as(tmp_path / "downloaded.zip")
    assert "handin/report/report.pdf" in zipfile.ZipFile(tmp_path / "downloaded.zip").namelist()
    assert main(["verify", str(tmp_path / "downloaded.zip")]) == 0  # with our own versions
