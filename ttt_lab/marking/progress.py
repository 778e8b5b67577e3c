"""The points that a student has so far, by the rubric in their own folder."""

from collections.abc import Sequence
from pathlib import Path

from ttt_core.game.board import Game
from ttt_core.game.judge import Grade
from ttt_core.support.errors import InputError
from ttt_core.support.files import read_bytes, read_text
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.grading.text import wrapped
from ttt_lab.marking import findings, origins
from ttt_lab.marking.findings import Work
from ttt_lab.marking.rubric import read_rubric
from ttt_lab.marking.scoring import scored
from ttt_lab.settings_file import tables_in
from ttt_lab.support.project import RUBRIC_FILE


def points_so_far(
    project: Path,
    game: Game,
    *,
    grade: Grade | None = None,
    simulator: bool | None = None,
    learner: bool | None = None,
    network: bool | None = None,
    network_score: float | None = None,
    games: int = 0,
    unanswered: Sequence[str] = (),
) -> list[str]:
    """The lines to print; none if the project has no rubric.

    `simulator`, `learner` and `network` say whether that class passes its check, and are None if
    the student has no such class. `grade` and `network_score` are None if nothing was trained.
    """
    if not (project / RUBRIC_FILE).is_file():
        return []
    try:
        rubric = read_rubric(project / RUBRIC_FILE)
    except InputError as error:  # grading doesn't use this copy, so it must not stop a hand-in
        return [f"Note: The points can't be shown. {error}"]
    tables = tables_in(read_text(project / SETTINGS_FILE))
    origin = _origins(project, tables)

    found = dict.fromkeys(["score", "sound"], findings.failed("There is no trained agent yet."))
    if grade is not None:
        found = findings.on_agent(game, grade.expected_score, grade.expected_score, grade.sound)
    for role, passes in zip(origins.ROLES, (simulator, learner, network), strict=True):
        if passes is None:
            found[role] = findings.on_missing_class(role)
        else:
            found[role] = findings.on_class(role, passes, origin[role])
    whose = origins.BUILT_IN if network is None else origin["network"]
    found["network_score"] = findings.on_network_score(network_score, whose)
    found["ten_games"] = findings.on_games(games)
    found["discussions"] = findings.on_questions(unanswered)

    lines = scored(rubric, Work.at(game, found, origins.parts_in(tables))).lines()
    lines.append(f"This goes by your copy of {RUBRIC_FILE}. Your instructor's copy decides.")
    return [wrapped(line, " " * 12) for line in lines]


def _origins(project: Path, tables: origins.Tables) -> dict[str, str]:
    names = {
        "simulator": origins.simulator_in(tables),
        "learner": str(tables.get("training", {}).get("learner", "")),
        "network": str(tables.get("network", {}).get("learner", "")),
    }
    paths = {role: project / origins.file_of(name) for role, name in names.items()}
    return {
        role: origins.origin_of(read_bytes(path)) if path.is_file() else ""
        for role, path in paths.items()
    }
