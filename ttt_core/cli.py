"""The `ttt` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ttt_core.errors import InputError, suggestion
from ttt_core.files import SETTINGS_FILE, find_project

if TYPE_CHECKING:
    from ttt_core.report.build import Built


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A console that lacks a character shouldn't stop us.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args(argv)
    try:
        return int(options.command(options) or 0)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Earlier results are as they were.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "ttt", description="Q-learning on tic-tac-toe, graded exactly."
    )
    parser.set_defaults(command=lambda _: parser.print_help())
    commands = parser.add_subparsers(metavar="COMMAND")

    def add(command: object) -> argparse.ArgumentParser:
        name, text = command.__name__.lstrip("_"), command.__doc__  # type: ignore[attr-defined]
        subparser = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        subparser.set_defaults(command=command)
        return subparser

    add(_report).add_argument("--strict", action="store_true", help="fail on a misspelled word")
    train = add(_train)
    train.add_argument("--preset", metavar="NAME", help="textbook, optimal or self-play")
    train.add_argument("--seed", type=int, help="in place of the settings' seed")
    train.add_argument("--save", type=Path, metavar="FILE.npz", help="keep the agent in this file")
    play = add(_play)
    play.add_argument(
        "--seat", type=str.lower, choices=("alternate", "x", "o"), default="alternate"
    )
    play.add_argument(
        "--opponent", metavar="NAME", help='such as "epoch 2", minimax or FILE.npz; for practice'
    )
    add(_handin)
    add(_lab).add_argument("notebook", nargs="?", default="01_game", help="the one to show first")
    add(_clean)
    return parser


def _report(options: argparse.Namespace) -> int:
    """Run the notebooks and write report/report.pdf, report/report.html and figures/."""
    built = _build(_own_project())
    if not built.settings.report.author:
        print("Note: The title page has no author yet. Add your name to settings.toml.")
    if built.empty_discussions:
        print(
            f"Note: Your own discussion is still to come in {'; '.join(built.empty_discussions)}."
        )
    if built.games is not None:
        how = " Play them with `make play` or `ttt play`, then build again." * (built.games < 10)
        print(f"Your games against the agent: {built.games} of 10 are recorded.{how}")
    return int(options.strict and bool(built.misspellings))


def _handin(_: argparse.Namespace) -> None:
    """Build the report, and pack it with the code and your games into report/handin.zip."""
    from ttt_core.report.handin import ZIP, checklist, pack

    project = _own_project()
    try:
        built = _build(project)
        pack(project, built)
    except InputError as error:
        old = f" The {ZIP.as_posix()} there is from an earlier build." * (project / ZIP).exists()
        raise InputError(f"{error}\nNo zip was written.{old}") from None
    print(f"\nWrote {ZIP.as_posix()}. Before you hand it in:")
    for done, line in checklist(project, built):
        print(f"  [{'x' if done else ' '}] {line}")


def _build(project: Path) -> "Built":
    from ttt_core.report.build import build

    built = build(project)
    print(f"Wrote report/report.pdf, report/report.html and {built.figures} figures in figures/.")
    if built.misspellings:
        print("Spelling: correct these words, or add them to words.txt.")
        print("\n".join(f"  {line}" for line in built.misspellings))
    else:
        print("Spelling: no unknown words.")
    for note in built.notes:
        print(f"Note: {note}")
    return built


def _play(options: argparse.Namespace) -> int:
    """Play the agent in the terminal. The games go into the report, as on the board."""
    from ttt_core import load_agent
    from ttt_core.play.match import Match
    from ttt_core.play.records import PART_1
    from ttt_core.play.terminal import play_in_terminal

    name, players = options.opponent or PART_1, {}
    if name.lower().endswith(".npz"):
        players = {f"saved {Path(name).name}": load_agent(name)}
        (name,) = players
    seats = options.seat if options.seat == "alternate" else options.seat.upper()
    return int(not play_in_terminal(Match(_own_project(), players, name, seats)))


def _train(options: argparse.Namespace) -> None:
    """Train the agent of settings.toml, or a preset, and print its exact grade."""
    from dataclasses import replace

    import ttt_core as ttt
    from ttt_core.game.judge import references
    from ttt_core.play.records import notation

    if options.save and options.save.suffix.lower() != ".npz":
        raise InputError(f"An agent's file name ends in .npz, unlike {options.save}.")
    if options.preset is None:
        settings = ttt.Settings.load(_own_project() / SETTINGS_FILE)
    else:
        settings = ttt.Settings.preset(options.preset)
    run = ttt.train(settings if options.seed is None else replace(settings, seed=options.seed))
    grade, yardsticks = ttt.grade(run.agent), references()
    print(f"Trained on {settings.games:,} games with seed {run.settings.seed}.")
    print(f"{'Exact score against a random opponent':<38}{'as X':>8}{'as O':>8}{'mean':>8}")
    for name, row in (
        ("random play", yardsticks["random"]),
        ("this agent", grade),
        ("the best unbeatable player", yardsticks["safe"]),
    ):
        print(f"  {name:<36}{row.as_x:8.4f}{row.as_o:8.4f}{row.expected_score:8.4f}")
    if grade.losing_line is None:
        print("It cannot be beaten.")
    else:
        print(f"It can be beaten: {notation(grade.losing_line)} (squares 0 to 8, row by row).")
    if options.save:
        run.agent.save(options.save)
        print(f"Saved it as {options.save}.")


def _lab(options: argparse.Namespace) -> None:
    """Open the notebooks in JupyterLab."""
    from jupyterlab.labapp import main as start

    project = _own_project()
    names = sorted(path.stem for path in project.glob("notebooks/*.ipynb"))
    if (name := Path(options.notebook).stem) not in names:
        raise InputError(f"There is no notebook called {name}. {suggestion(name, names)}")
    arguments = [
        f"--ServerApp.root_dir={project}",
        f"--LabApp.default_url=/lab/tree/notebooks/{quote(name)}.ipynb",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        arguments.append("--allow-root")
    # Make "python3" mean this environment's kernel, whatever others the user has installed.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    ours = str(Path(sys.prefix, "share", "jupyter"))
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [ours, os.getenv("JUPYTER_PATH")]))
    start(arguments)


def _clean(_: argparse.Namespace) -> None:
    """Remove the built report, its figures and the caches. Your own files stay."""
    from ttt_core.report.outputs import clean

    clean(find_project())


def _own_project() -> Path:
    """The project that we are in, with a warning if it has its own copy of the code."""
    project, running = find_project(), Path(__file__).parent
    if (project / "ttt_core").is_dir() and not running.samefile(project / "ttt_core"):
        print(
            f"Note: this runs the code in {running}, so edits to this folder's ttt_core have no "
            "effect. Use `python -m ttt_core` from the project's top folder.",
            file=sys.stderr,
        )
    return project
