"""One report, one agent. Notebooks keep Part 1 in the variables `settings` and `run`, and Part 3
in `network_settings` and `network_run`.

The build loads this module into each kernel, where it shows those settings after every cell, and
afterwards compares them with settings.toml, whose agents are the ones played and handed in.
"""

import gc
import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ttt_core.learning.settings_file import Loadable, SettingsFile
from ttt_core.support.workers import collect_seldom
from ttt_lab.names import RESERVED, STOCK, keep_apart

if TYPE_CHECKING:
    from nbformat import NotebookNode

MIME = "application/vnd.ttt.settings+json"


def load_ipython_extension(shell: Any) -> None:
    def publish(_result: object) -> None:
        found = {}
        for name, table in RESERVED.items():
            held = shell.user_ns.get(name)
            held = getattr(held, "settings", held)
            if isinstance(held, Loadable) and held.table == table:
                found[name] = _plain(held)
        shell.display_pub.publish({MIME: found})

    collect_seldom()
    keep_apart(shell)
    shell.events.register("post_run_cell", publish)
    shell.events.register("post_run_cell", _spare_our_imports)


def _spare_our_imports(result: Any) -> None:
    """From the scans at exit. Nothing of an author's is spared: it may have a file to close."""
    if result and result.execution_count == 1 and STOCK.fullmatch(result.info.cell_id or ""):
        gc.freeze()


def other_agents(notebooks: Iterable["NotebookNode"], file: SettingsFile) -> list[str]:
    """Take the shown settings out of executed notebooks. Say where each first leaves the file's."""
    faults: dict[tuple[int, str], str] = {}
    for number, notebook in enumerate(notebooks):
        for name, place, values in _take_sightings(notebook):
            wanted = _plain(getattr(file, RESERVED[name]))
            if keys := [key for key in values if values[key] != wanted[key]]:
                here, there = (", ".join(f"{k} = {v[k]}" for k in keys) for v in (values, wanted))
                faults.setdefault(
                    (number, RESERVED[name]),
                    f"The report would describe two agents: `{name}` in {place} has {here}, but "
                    f"settings.toml has {there}.\nChange [{RESERVED[name]}] in settings.toml, and "
                    f"give side experiments a name other than `{name}`.",
                )
    return list(faults.values())


def _plain(settings: Any) -> Any:
    return json.loads(json.dumps(vars(settings), default=repr))


def _take_sightings(notebook: "NotebookNode") -> Iterator[tuple[str, str, dict[str, Any]]]:
    for cell in notebook.cells:
        for output in [o for o in cell.get("outputs", ()) if MIME in o.get("data", ())]:
            cell.outputs.remove(output)
            if "ttt" in notebook.metadata:  # in an author's own notebook, any name will do
                for name, values in output.data[MIME].items():
                    yield name, cell.metadata.ttt_place, values
