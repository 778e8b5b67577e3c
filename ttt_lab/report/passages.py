"""Which cells belong in this report. One tagged `needs-TRAIT` does only if the learner has it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ttt_lab.method.profile import profile
from ttt_lab.method.traits import SET_UP, SETTINGS, TRAITS
from ttt_lab.method.words import method_name
from ttt_lab.settings_file import SettingsFile
from ttt_lab.typeset.tags import is_empty_discussion, tags

if TYPE_CHECKING:  # kernels import this module, and do without nbformat
    from nbformat import NotebookNode

NEEDS, LEFT_OUT = "needs-", "ttt_left_out"
# Text on our learner is no loss to an author who has named their own, nor the other way round.
WHOSE = {"built-in", "own-learner", "network-built-in", "network-own-learner"}


@dataclass(frozen=True)
class Method:
    """All that a build needs to know of the learners, as plain data. The studies need none."""

    traits: dict[str, bool] = field(default_factory=dict)
    is_q_learning: bool = True


def method_of(settings: SettingsFile) -> Method:
    part_1, found = settings.training, profile(settings.training)
    traits = {trait: trait in found.traits for trait in (*TRAITS, *SETTINGS)}
    if 3 in settings.report.parts:
        of_network = profile(settings.network).traits
        traits |= {f"network-{trait}": trait in of_network for trait in (*TRAITS, *SETTINGS)}
    return Method(traits, method_name(part_1, found) == "Q-learning")


def leave_out(cells: Iterable["NotebookNode"], method: Method) -> list[str]:
    """Mark the cells that don't apply, and return the places of text that the learner has cost."""
    places = []
    for cell in cells:
        needs = [tag.removeprefix(NEEDS) for tag in tags(cell) if tag.startswith(NEEDS)]
        is_authors = "discussion" in tags(cell) and not is_empty_discussion(cell)
        lacking = {trait for trait in needs if not method.traits.get(trait, True)}
        if lacking and not is_authors:
            cell.metadata[LEFT_OUT] = True
            is_text = cell.cell_type == "markdown" and "discussion" not in tags(cell)
            if is_text and lacking - set(SET_UP) and not lacking & WHOSE:
                places.append(cell.metadata.ttt_place)
    return places
