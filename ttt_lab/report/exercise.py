"""`ttt init --exercise`: the files of the folder `exercise`, fitted to the course's game."""

import json
import re
import textwrap
from pathlib import Path

from ttt_core.game.board import Game
from ttt_core.game.loading import load_game
from ttt_core.game.names import game_name, page_of, without_folder
from ttt_core.games import TIC_TAC_TOE
from ttt_core.support.files import decoded
from ttt_core.support.project import SETTINGS_FILE
from ttt_lab.report.other_game import for_game, with_values
from ttt_lab.support.project import ONE_TAB, README, SIMULATOR_FILE

WIDTH = 88  # the report's listings wrap a longer line


def exercise_for(files: dict[Path, bytes], name: str) -> dict[Path, bytes]:
    name = game_name(name)
    if name == TIC_TAC_TOE:
        return files
    game, course_game, class_name = load_game(name), without_folder(name), page_of(name).__name__
    files = for_game(files, name)
    names = {"game": f"{SIMULATOR_FILE}:{class_name}", "course_game": course_game}
    texts = {path: decoded(files[Path(path)]) for path in (SETTINGS_FILE, SIMULATOR_FILE, README)}
    texts[SETTINGS_FILE] = with_values(texts[SETTINGS_FILE], "training", names)
    texts[SIMULATOR_FILE] = _skeleton(texts[SIMULATOR_FILE], game, class_name)
    texts[README] = texts[README].replace(TIC_TAC_TOE, game.title, 1)
    texts[ONE_TAB] = one_tab_notebook(decoded(files[Path(ONE_TAB)]), texts, course_game)
    return files | {Path(path): text.encode() for path, text in texts.items()}


def one_tab_notebook(notebook_text: str, texts: dict[str, str], course_game: str) -> str:
    """The same notebook, whose cells start this game's exercise and write these files."""
    notebook = json.loads(notebook_text)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        for path, text in texts.items():
            if source.startswith(f"%%writefile {path}\n"):
                source = f"%%writefile {path}\n{text.rstrip()}"
        if cell["id"] == "start":
            source += f" --game {json.dumps(course_game, ensure_ascii=False)}"
        cell["source"] = source.splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _skeleton(text: str, game: Game, class_name: str) -> str:
    """The same methods to write, under the description of this game."""
    head, tail = text[: text.index("class ")], text[text.index("    # Step 1") :]
    paragraphs = filter(None, [game.appearance.description, _names_of_moves(game)])
    docstring = "\n\n".join(map(_indented, paragraphs)).strip()
    if width := game.appearance.width:
        tail = tail.replace("width = 3", f"width = {width}")
    else:  # a game with no picture has nothing to draw
        tail = re.sub(r"(?m)^    width = .*\n", "", tail[: tail.index("\n    def draw")])
    return f'{head}class {class_name}:\n    """\n    {docstring}\n    """\n\n{tail}'


def _names_of_moves(game: Game) -> str:
    moves = textwrap.shorten(", ".join(map(repr, game.start.legal_moves)), 200)
    text = f"The first board has the moves {moves}."
    if width := game.appearance.width:
        text += (
            f" Its picture is {game.start.cells!r}. The cells are numbered from 0, row by row, "
            f"with {width} in a row."
        )
    if (game.graph.mover[game.parent] == game.graph.mover[game.graph.child]).any():
        text += " If a move keeps the turn, give ttt_core.Again(board) as its next board."
    return text


def _indented(paragraph: str) -> str:
    """As it can stand in a docstring."""
    escaped = paragraph.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    lines = textwrap.wrap(escaped, WIDTH - 4, break_long_words=False, break_on_hyphens=False)
    return textwrap.indent("\n".join(lines), "    ")
