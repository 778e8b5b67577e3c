"""The `ttt` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ttt_core.games import PAGES
from ttt_core.support.errors import InputError
from ttt_core.support.files import noting_writes
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_core.support.workers import collect_garbage_less_often, end_quickly
from ttt_core.support.written import RECORD
from ttt_lab.cli import agents, arena, check, grading, lab, pdf, project
from ttt_lab.cli.home import writable_home
from ttt_lab.support.project import CACHE
from ttt_lab.support.wording import first_few


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A console that lacks a character shouldn't stop us.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _options(argv)
    if argv is None:
        collect_garbage_less_often()
        end_quickly()
        # nbformat's validator would spend a second on a grammar for addresses that it never uses.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    written: list[Path] = []
    try:
        with reraising_ctrl_c(), noting_writes(written), writable_home():
            return int(options.command(options) or 0)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        where = "".join(f" {note}" for note in getattr(stop, "__notes__", ()))
        print(f"\nStopped.{where} {_what_changed(written)}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as after `| head`; Python would try to flush again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:  # such as a full disk under the temporary files
        place = f": {error.filename}" if error.filename else ""
        print(f"Error: {error.strerror or error}{place}.", file=sys.stderr)
        return 1


def _what_changed(written: list[Path]) -> str:
    results = [path for path in written if CACHE not in path.parts and path.name != RECORD]
    lasting = [path for path in results if path.exists()]
    if not lasting:
        return "Earlier results are as they were."
    return f"By then it had written {first_few([path.name for path in lasting])}."


def _options(argv: Sequence[str] | None) -> argparse.Namespace:
    words = list(sys.argv[1:] if argv is None else argv)
    words, settings = pdf.without_settings(words) if words[:1] == ["pdf"] else (words, [])
    return _parser().parse_args(words, argparse.Namespace(settings=settings))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "ttt", description="Q-learning on small games, graded exactly."
    )
    parser.set_defaults(command=lambda _: parser.print_help())
    commands = parser.add_subparsers(metavar="COMMAND")

    def add(command: Callable[[argparse.Namespace], int | None]) -> argparse.ArgumentParser:
        name, text = command.__name__, command.__doc__
        subparser = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        subparser.set_defaults(command=command)
        return subparser

    init = add(project.init)
    init.add_argument(
        "folder", nargs="?", type=Path, default=Path(), help="by default, the current one"
    )
    init.add_argument(
        "--exercise", action="store_true", help="the students' version: they write the code"
    )
    init.add_argument(
        "--game",
        metavar="NAME",
        help=f"{', '.join(PAGES)}, or your own as game.py:Mine",
    )
    report, studies = add(project.report), add(project.studies)
    studies.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="build only these, into files of their own: 01_blackjack, 1, blackjack or a path",
    )
    for build in (report, studies):
        flag = partial(build.add_argument, action="store_true")
        flag("--strict", help="fail on a misspelled word")
        flag("--fresh", help="run every notebook, even if nothing that it depends on has changed")
    add(lab.lab).add_argument(
        "notebook",
        nargs="?",
        default="01_game",
        help="the one to show first: a name, number or path",
    )
    add(project.handin)
    add(project.clean)
    pdf.add_arguments(add(pdf.pdf))

    train = add(agents.train)
    kind = train.add_mutually_exclusive_group()
    kind.add_argument("--preset", metavar="NAME", help="textbook, optimal or self-play")
    kind.add_argument("--network", action="store_true", help="Part 3's network, not the matrix")
    train.add_argument("--seed", type=int, help="in place of the settings' seed")
    train.add_argument("--save", type=Path, metavar="FILE.npz", help="keep the agent in this file")
    add(check.check).add_argument(
        "file",
        nargs="?",
        metavar="FILE.py[:CLASS]",
        help="by default all that settings.toml names, or else learner.py",
    )
    play = add(agents.play)
    play.add_argument(
        "--seat", type=str.lower, choices=("alternate", "x", "o"), default="alternate"
    )
    play.add_argument(
        "--opponent",
        metavar="NAME",
        help='for practice: "epoch 2", minimax, FILE.npz, FILE.csv, ...',
    )
    grading.add_arguments(add(grading.grade), add(grading.verify))
    export = add(agents.export)
    export.add_argument("agent", metavar="AGENT.npz", help="as `ttt train --save` writes it")
    export.add_argument(
        "target",
        nargs="?",
        type=Path,
        metavar="TABLE.csv|PAGE.html",
        help="if left out, the table is printed",
    )
    arena.add_arguments(add(arena.arena))
    return parser
