"""`ttt pdf` beside Quarto, which also prints a notebook through Typst and needs no LaTeX.

Quarto is a program of its own, and has to be on the PATH. Notebooks that are named on the command
line are timed too.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
from matplotlib.figure import Figure
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from timing import compare, in_turn, row, seconds

CODE = "for episode in range(1000):\n    q[s, a] += rate * (target - q[s, a])  # the update\n" * 5


def log(lines: int) -> NotebookNode:
    text = "".join(f"episode {n:>9}: reward 0.97, epsilon 0.05, ok\n" for n in range(lines))
    return new_output("stream", name="stdout", text=text)


def homework(sections: int) -> list[NotebookNode]:
    """Each section has five cells: text, a formula, a log, a table and a plot."""
    rng, cells = np.random.default_rng(0), []
    for n in range(sections):
        (figure := Figure()).subplots().plot(rng.random(100))
        figure.savefig(png := BytesIO())
        table = pd.DataFrame(rng.random((5, 6))).to_html()
        shown = {"text/html": table}, {"image/png": b64encode(png.getvalue()).decode()}
        cells += [
            new_markdown_cell(f"## Part {n}\n" + f"The *agent* learns at a rate $\\eta_{n}$. " * 9),
            new_markdown_cell(rf"$$Q(s, a) \leftarrow r + \gamma^{{{n}}} \max_b Q(s', b)$$"),
            new_code_cell(f"# {n}\n{CODE}", outputs=[log(20)]),
            *(new_code_cell("show()", outputs=[new_output("display_data", x)]) for x in shown),
        ]
    return cells


def ours(path: Path) -> list[str]:
    return [sys.executable, "-m", "ttt_core", "pdf", str(path), "-o", f"{path}.ours.pdf"]


def quarto(path: Path) -> list[str]:
    return ["quarto", "render", str(path), "--to", "typst", "--no-execute"]


def run(command: list[str]) -> float:
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def both(path: Path, repeats: int) -> list[float]:
    return list(in_turn(lambda: run(ours(path)), lambda: run(quarto(path)), repeats=repeats))


def given_notebooks(paths: list[Path], folder: Path) -> None:
    """Each is timed on a copy of its folder, since Quarto writes beside it."""
    ratios = []
    for n, path in enumerate(paths):
        copy = shutil.copytree(path.parent, folder / str(n)) / path.name
        try:
            our_time, their_time = both(copy, repeats=1)
            ratios.append(their_time / our_time)
        except subprocess.CalledProcessError as error:
            print(f"{'Quarto' if error.cmd[0] == 'quarto' else 'ttt pdf'} can't print {path.name}.")
        shutil.rmtree(copy.parent)
    if ratios:
        row(f"median of {len(ratios)} given", "", "", f"{statistics.median(ratios):.1f}x")


def peak_megabytes(path: Path) -> float:
    process, peak = psutil.Popen(ours(path), stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    return peak / 1e6


def main(folder: Path) -> None:
    def saved(name: str, cells: list[NotebookNode]) -> Path:
        nbformat.write(new_notebook(cells=cells), path := folder / f"{name}.ipynb")
        return path

    small, large = saved("small", homework(12)), saved("large", homework(120))
    flood = saved("flood", [new_code_cell("train()", outputs=[log(2_000_000)])])
    row("", "ttt pdf", "Quarto", "faster")
    times = []
    for name, path in (("60 cells", small), ("600 cells", large)):
        times.append(both(path, repeats=3))
        compare(name, *times[-1])
    row("ten times the cells", *(f"{b / a:.1f}x" for a, b in zip(*times, strict=True)))
    row("an output of 100 MB", f"{run(ours(flood)):.1f} s", f"{peak_megabytes(flood):.0f} MB")
    given_notebooks([Path(name) for name in sys.argv[1:]], folder)


if __name__ == "__main__":
    if shutil.which("quarto"):
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
    else:
        print("Printing is not timed, as Quarto is not on the PATH. conda-forge has it.")
