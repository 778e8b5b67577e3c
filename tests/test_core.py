"""The core names nothing in the lab or the studies, but for its doors.

The import contracts see only `import` statements. This also sees a module that is named in a text.
"""

import re
import subprocess
import sys
from pathlib import Path

import ttt_core as ttt

CORE = Path(ttt.__file__).parent
DOORS = {
    ("__init__.py", "ttt_lab.check.own_work"),
    ("__main__.py", "ttt_lab.cli"),
    ("game/board.py", "ttt_lab.views.svg"),
    ("envs.py", "ttt_lab.views.drawing"),
    ("notebook.py", "ttt_lab.notebook"),
    ("learning/settings.py", "ttt_lab.settings_file"),
}


def test_only_the_doors_name_the_lab():
    named = {
        (path.relative_to(CORE).as_posix(), module)
        for path in CORE.rglob("*.py")
        for module in re.findall(r"ttt_(?:lab|studies)[\w.]*", path.read_text(encoding="utf-8"))
    }
    assert named == DOORS


def test_training_and_grading_load_nothing_else():
    code = (
        "import sys, ttt_core as ttt; ttt.grade(ttt.train(ttt.Settings(epochs=1)).agent); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ttt_core.learning.training" in loaded
    assert not {"ttt_lab", "ttt_studies"} & set(loaded)


def test_every_public_name_loads():
    classes_and_functions = [name for name in dir(ttt) if name != "Move"]
    assert [getattr(ttt, name).__name__ for name in classes_and_functions] == classes_and_functions
    assert dir(ttt) == sorted(ttt.__all__) and (int | ttt.Move) == ttt.Move
    assert not hasattr(ttt, "trian")


def test_a_kernel_of_the_build_does_without_what_only_the_build_needs():
    code = "import sys, ttt_lab.report.errands, ttt_core.notebook; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "matplotlib" in loaded and not {"nbformat", "nbconvert", "typst"} & set(loaded)
