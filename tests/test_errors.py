"""How a notebook shows bad input."""

import subprocess
import sys

HELPER = """import ttt_core as ttt
def grade(): ttt.grade(lambda board: board.play(9))
"""
SCRIPT = r"""
from IPython import InteractiveShell
assert not InteractiveShell.instance().run_cell("import helper\nhelper.grade()").success
"""


def test_a_cell_fails_with_the_message_its_notes_and_the_users_own_lines(project, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(project))
    (project / "helper.py").write_text(HELPER)
    shown = subprocess.check_output([sys.executable, "-X", "utf8", "-c", SCRIPT], encoding="utf-8")
    message, note, cell, helper = shown.splitlines()
    assert message.startswith("InputError: ") and "0 to 8" in message
    assert note.startswith("The graded function failed on the board")
    assert cell.startswith("  Cell In[") and cell.endswith("], line 2: helper.grade()")
    assert helper.endswith(f"helper.py, line 2: {HELPER.splitlines()[1]}")
