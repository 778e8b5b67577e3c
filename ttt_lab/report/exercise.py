"""`ttt init --exercise`: the project, with what exercise.toml has in place of its answers."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from ttt_core.support.files import decoded, read_text
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.support.project import LEARNER_FILE

TUTORIAL, LEARNERS = Path("notebooks", "tutorial.ipynb"), Path("notebooks", "learners.ipynb")
PART_1, RULE = Path("notebooks", "02_q_learning.ipynb"), "# Try it: the rule"  # the update, as code
Cell = dict[str, Any]
LINES = {  # by their table and key
    ("report", "exercise"): "exercise = true             # the report takes no agent but your own",
    ("training", "learner"): f'learner = "{LEARNER_FILE}:QLearner"   # yours to write',
}


def for_students(files: dict[Path, bytes]) -> dict[Path, bytes]:
    plan = tomllib.loads(read_text(Path(__file__).with_suffix(".toml")))
    found = {name: content for name, content in files.items() if name != LEARNERS}
    found[Path(LEARNER_FILE)] = plan["learner"].encode()
    found[Path(SETTINGS_FILE)] = _settings(decoded(files[Path(SETTINGS_FILE)], "replace")).encode()
    for name in filter(files.__contains__, (TUTORIAL, PART_1)):
        notebook = json.loads(files[name])
        if name == TUTORIAL:
            notebook["cells"] = _planned(notebook["cells"], plan["cell"])
            notebook["metadata"]["ttt"] = {"exercise": True}
        else:
            notebook["cells"] = [x for x in notebook["cells"] if RULE not in "".join(x["source"])]
        text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
        found[name] = f"{text}\n".encode()
    return found


def _settings(text: str) -> str:
    for (table, key), line in LINES.items():
        text = re.sub(rf"(?m)^#? *{key} *=.*\n", "", text)
        text, found = re.subn(rf"(?m)^\[{table}\].*\n", rf"\g<0>{line}\n", text, count=1)
        if not found:
            text += f"\n[{table}]\n{line}\n"
    return text


def _planned(shipped: list[Cell], plan: list[dict[str, Any]]) -> list[Cell]:
    """Only the cells that the plan names are kept, so a new one with an answer can't slip in."""
    ours, cells = {cell.get("id"): cell for cell in shipped}, []
    for n, step in enumerate(plan):
        ((kind, content),) = step.items()
        if kind == "keep":
            cells += [ours[name] for name in content if name in ours]
        else:
            source = content.strip().splitlines(keepends=True)
            cells.append({"cell_type": kind, "id": f"own-{n}", "metadata": {}, "source": source})
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        cell |= {"execution_count": None, "outputs": []}
    return cells
