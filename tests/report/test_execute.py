"""What real kernels hand to the typesetter."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ttt_lab.report.errands import Errands
from ttt_lab.report.execute import execute, read_notebook
from ttt_lab.report.passages import LEFT_OUT


def shown(author, *cells):
    """The text of each output of each cell."""
    author.write("01_a", *cells)
    notebook = read_notebook(path := Path("notebooks/01_a.ipynb").absolute())
    assert execute({path: notebook}, print) == {}
    return [
        [x.get("text") or x.data["text/plain"] for x in cell.outputs] for cell in notebook.cells
    ]


def test_outputs_are_cleared_and_ordered_as_in_jupyterlab(author):
    cases = {
        "from IPython.display import clear_output\nimport sys": [],
        "for i in range(3):\n  print('epoch', i); clear_output(wait=True)": ["epoch 2\n"],
        "for i in range(3):\n  clear_output(wait=True); print('epoch', i)": ["epoch 2\n"],
        "print('gone'); clear_output()": [],
        "for i in range(3):\n  print(i, end='\\r', flush=True)": ["0\r1\r2\r"],
        "print(1); shown = display(2, display_id=True); print(3)\n4": ["1\n", "5", "3\n", "4"],
        "shown.update(5)": [],
        "print('a', file=sys.stderr)": ["a\n"],
        "print('before'); sys.stdout = __import__('io').StringIO()": ["before\n"],
    }
    assert shown(author, *cases) == list(cases.values())


def test_our_notebooks_share_a_kernel_but_no_variables_and_an_authors_has_its_own(
    author, monkeypatch
):
    monkeypatch.setattr("ttt_lab.report.execute.MOST_KERNELS", 1)
    probe = "import os\nprint(os.getpid(), 'mine' in globals())\nmine = 1"
    author.write("01_ours", probe, sealed=True)
    author.write("02_ours", probe, "os._exit(1)", sealed=True)
    author.write("03_ours", probe, sealed=True)
    author.write("04_mine", probe)
    notebooks = {path: read_notebook(path) for path in sorted(Path.cwd().glob("notebooks/0*"))}

    assert [path.stem for path in execute(notebooks, print)] == ["02_ours"]
    printed = [each.cells[0].outputs[0].text.split() for each in notebooks.values()]
    kernels, inherited = zip(*printed, strict=True)
    assert kernels[0] == kernels[1] and len(set(kernels)) == 3
    assert set(inherited) == {"False"}


def test_bad_input_is_traced_to_the_line_of_the_cell(author):
    author.write("01_a", "from ttt_core import Board\ndef f():\n    Board().play(9)\nf()\nx = 1")
    path = Path("notebooks/01_a.ipynb").absolute()
    assert execute({path: read_notebook(path)}, print)[path].endswith("\n  line 4: f()")


def test_a_flood_of_text_arrives_whole(author):
    assert shown(
        author,
        "for i in range(100_000): print(i)",
        "for i in range(3000): print(i, flush=True)",
        "print('ε' * 2_500_000)",
    ) == [
        ["".join(f"{i}\n" for i in range(100_000))],
        ["".join(f"{i}\n" for i in range(3000))],
        ["ε" * 2_500_000 + "\n"],
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_threads_and_forked_workers_are_heard_once(author):
    code = """
import multiprocessing, threading
print("first")
for kind in (threading.Thread, multiprocessing.get_context("fork").Process):
    worker = kind(target=print, args=[kind.__name__])
    worker.start()
    worker.join()
__import__("time").sleep(0.5)  # a worker's text comes by a pipe that nothing waits for
"""
    assert sorted(shown(author, code)[0][0].split()) == ["ForkProcess", "Thread", "first"]


def test_leaving_python_is_blamed_on_the_cell_that_does_it(author):
    author.write("01_a", "exit()", "import time; time.sleep(5)")
    author.write("02_b", "import sys\nsys.exit(0)", "1")
    author.build(status=1)
    assert "01_a.ipynb, cell 1: It calls exit()" in author.said
    assert "02_b.ipynb, cell 1: It calls exit()" in author.said and "import" not in author.said
    assert "cell 2" not in author.said and "memory" not in author.said


def test_a_file_that_a_cell_leaves_open_is_closed_though_processes_still_run(author):
    author.write(
        "01_a",
        "import joblib, multiprocessing, time\n"
        "multiprocessing.Process(target=time.sleep, args=[60]).start()\n"
        "joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(2))\n"
        "log = [open('log', 'w')]; log.append(log); log[0].write('kept')",
    )
    author.build()
    assert Path("notebooks/log").read_text() == "kept"


def test_so_is_a_file_that_a_learner_leaves_open(author, monkeypatch):
    monkeypatch.setattr("ttt_lab.report.execute.MOST_KERNELS", 1)
    logging = f"LOG = open({str(Path('log').absolute())!r}, 'a')\nLOG.write('kept ')\n"
    Path("mine.py").write_text(logging + "class A:\n    def learn(self): ...", encoding="utf-8")
    loading = "from ttt_core.support.user_source import class_in\nclass_in('mine.py', 'learn')"
    author.write("01_ours", loading, sealed=True)
    author.write("02_ours", "1", sealed=True)
    execute({path: read_notebook(path) for path in sorted(Path.cwd().glob("notebooks/0*"))}, print)
    assert Path("log").read_text() == "kept "
    monkeypatch.delenv("PYTHONPATH")  # the tests' own start-up file would skip the closing too
    subprocess.run([sys.executable, "-m", "ttt_core", "check", "mine.py"], check=False)
    assert Path("log").read_text().count("kept") > 1


def test_a_slow_cell_is_named_ever_less_often(author, monkeypatch):
    monkeypatch.setattr("ttt_lab.report.execute.MINUTE", 0.05)
    wait = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)"
    author.write("01_a", "1", wait)
    minutes = []

    def tell(line):
        minutes.extend(re.findall(r"01_a.ipynb, cell 2 is still running after (\d+) min", line))
        if len(minutes) == 3:
            Path("notebooks/go").touch()

    path = Path("notebooks/01_a.ipynb").absolute()
    assert execute({path: read_notebook(path)}, tell) == {}
    assert minutes[:3] == ["1", "2", "4"]


def test_every_notebooks_first_error_is_listed_and_the_sound_ones_are_kept(author):
    author.write("01_a", "1 / 0", "never_reached")
    author.write("02_b", "print('sound')", sealed=True)
    author.write("03_c", "x = 1", "[][x]")
    assert author.build(status=1) == ["01_a", "02_b", "03_c"]
    first = author.said.index("01_a.ipynb, cell 1: ZeroDivisionError")
    assert first < author.said.index("03_c.ipynb, cell 2: IndexError")
    assert "never_reached" not in author.said and not Path("report").exists()

    author.write("01_a", "1")
    assert author.build(status=1) == ["01_a", "03_c"]
    assert "IndexError" in author.said and "ZeroDivisionError" not in author.said


def note_the_process():
    Path(f"{os.getpid()}.errand").touch()
    raise RuntimeError("which the build passes over")


@pytest.mark.parametrize("is_ours", [True, False])
def test_errands_come_first_and_never_run_in_an_authors_kernel(author, monkeypatch, is_ours):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    author.write("01_a", "print(1)", "print(2)", sealed=is_ours)
    notebook = read_notebook(path := Path("notebooks/01_a.ipynb").absolute())

    def then():
        assert len(list(Path("notebooks").glob("*.errand"))) == is_ours
        notebook.cells[1].metadata[LEFT_OUT] = True

    assert execute({path: notebook}, print, Errands(note_the_process, then, print)) == {}
    assert [len(cell.outputs) for cell in notebook.cells] == [1, 0]
