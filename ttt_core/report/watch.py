"""One report, one agent. Notebooks keep Part 1 in the variables `settings` and `run`.

The build loads this module into each kernel, where it shows those settings after every cell, and
afterwards compares them with settings.toml, whose agent is the one that is played and handed in.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ttt_core.errors import InputError
from ttt_core.learning.settings import Settings

if TYPE_CHECKING:
    from nbformat import NotebookNode

MIME = "application/vnd.ttt.settings+json"


def load_ipython_extension(shell: Any) -> None:
    def publish(_result: object) -> None:
        names = shell.user_ns
        held = {"settings": names.get("settings"), "run": getattr(names.get("run"), "settings", 0)}
        found = {name: asdict(value) for name, value in held.items() if isinstance(value, Settings)}
        shell.display_pub.publish({MIME: found})

    shell.events.register("post_run_cell", publish)


def check_one_agent(notebooks: Iterable["NotebookNode"], part_1: Settings) -> None:
    """Take the shown settings out of executed notebooks, and refuse any but Part 1's."""
    seen = [sighting for notebook in notebooks for sighting in _take_sightings(notebook)]
    wanted = asdict(part_1)
    for place, values in seen:
        if keys := [key for key in values if values[key] != wanted[key]]:
            here, there = (", ".join(f"{k} = {v[k]}" for k in keys) for v in (values, wanted))
            raise InputError(
                f"The report would describe two agents: {place} has {here}, but settings.toml "
                f"has {there}.\nChange Part 1 in settings.toml, and give side experiments names "
                "other than `settings` and `run`."
            )


def _take_sightings(notebook: "NotebookNode") -> Iterator[tuple[str, dict[str, Any]]]:
    for cell in notebook.cells:
        for output in [o for o in cell.get("outputs", ()) if MIME in o.get("data", ())]:
            cell.outputs.remove(output)
            if "ttt" in notebook.metadata:  # in an author's own notebook, any name will do
                for name, values in output.data[MIME].items():
                    yield f"`{name}` in {cell.metadata.ttt_place}", values
