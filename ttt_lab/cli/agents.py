"""The commands that train, play and export agents."""

import argparse
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import ttt_core as ttt
from ttt_core.games import PAGES
from ttt_core.support.errors import InputError
from ttt_core.support.project import SETTINGS_FILE, find_project
from ttt_core.support.written import check_replaceable, write_outputs
from ttt_lab.cli.workplace import tell_of_other_code
from ttt_lab.support.project import project_or_here


def train(options: argparse.Namespace) -> None:
    """Train an agent of settings.toml, or a preset, and print its exact grade."""
    from ttt_core.learning.aim import aim_of
    from ttt_core.learning.network_settings import ONLY_TIC_TAC_TOE, AnySettings
    from ttt_core.learning.training import Run
    from ttt_lab.grading.soundness import perfect_play, verdict, what_sound_means
    from ttt_lab.grading.text import scores

    if options.save:
        if options.save.suffix.lower() != ".npz":
            raise InputError(f"An agent's file name ends in .npz, unlike {options.save}.")
        check_replaceable(options.save)
    seed = {} if options.seed is None else {"seed": options.seed}
    with suppress(InputError):  # a preset needs no project
        tell_of_other_code(find_project())
    run: Run[AnySettings]
    if options.network:
        network = ttt.NetworkSettings.load(find_project() / SETTINGS_FILE)
        if not network.can_play:
            raise InputError(f"This project has another game. {ONLY_TIC_TAC_TOE}")
        run = ttt.train_network(replace(network, **seed))
    elif options.preset is None:
        run = ttt.train(replace(ttt.Settings.load(find_project() / SETTINGS_FILE), **seed))
    else:
        run = ttt.train(ttt.Settings.preset(options.preset, **_game_for(options.preset), **seed))
    result, game, settings = ttt.grade(run.agent), run.agent.game, run.settings
    who = f"Trained {settings.learner}".strip()
    print(f"{who} on {settings.games:,} games with seed {settings.seed}, to play {game.title}.")
    print(scores(game, result))
    if game.value != 0.5:
        print(f"With perfect play {perfect_play(game)}, so a sound agent {what_sound_means(game)}.")
    if result.losing_line is None:
        print(f"It {verdict(game, sound=True)}.")
    else:
        cells = f" (cells 0 to {len(game.start.cells) - 1}, row by row)"
        line = game.notation(result.losing_line) + (cells if game.appearance.width else "")
        print(f"It {verdict(game, sound=False)}: {line}.")
    if isinstance(settings, ttt.Settings) and not aim_of(settings).sound:
        print("Its rewards and discount aim at a policy that is not sound.")
    if options.save:
        run.agent.save(options.save)
        print(f"Saved it as {options.save}.")


def _project_or_defaults() -> Path:
    project = project_or_here()
    if not (project / SETTINGS_FILE).exists():
        print(f"There is no {SETTINGS_FILE} here or above, so this uses the default settings.")
    tell_of_other_code(project)
    return project


def _game_for(preset: str) -> dict[str, Any]:
    """A preset such as "self-play" is for the project's game, if there is a project."""
    try:
        project = find_project()
    except InputError:
        return {}
    return {} if preset in PAGES else {"game": ttt.Settings.load(project / SETTINGS_FILE).game}


def play(options: argparse.Namespace) -> int:
    """Play the agent in the terminal. The games go into the report, as on the board."""
    from ttt_core.game.players import game_played_by
    from ttt_lab.grading.players import DATA, load_player
    from ttt_lab.play.match import Match
    from ttt_lab.play.records import PART_1
    from ttt_lab.play.terminal import play_in_terminal

    project = _project_or_defaults()
    name, players, game = options.opponent or PART_1, {}, None
    if Path(name).suffix.lower() in DATA:
        players = {f"saved {Path(name).name}": load_player(Path(name))}
        (name,) = players
        game = game_played_by(players[name])
    seats = options.seat if options.seat == "alternate" else options.seat.upper()
    return int(not play_in_terminal(Match(project, players, name, seats, game=game)))


def export(options: argparse.Namespace) -> None:
    """Write an agent as a CSV table of its Q-values, or as a web page on which to play it."""
    from ttt_lab.grading.policy_tables import to_csv
    from ttt_lab.play.offline import page_of

    target = options.target
    if target is None:
        sys.stdout.write(to_csv(ttt.load_agent(options.agent)))
        return
    write = {".csv": to_csv, ".html": page_of, ".htm": page_of}.get(target.suffix.lower())
    if write is None:
        raise InputError(f"A table's name ends in .csv and a page's in .html, unlike {target}.")
    agent = ttt.load_agent(options.agent)
    check_replaceable(target)
    write_outputs({target: write(agent).encode(errors="replace")})
    print(f"Wrote {target}.")
