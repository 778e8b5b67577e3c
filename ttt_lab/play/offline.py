"""A board that needs no kernel: an agent's moves, and a script that plays them in any browser."""

from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from ttt_core.game.board import Board, Game
from ttt_core.game.judge import grade_policy
from ttt_core.game.loading import load_game
from ttt_core.game.players import policy_of
from ttt_core.game.rules import Appearance, Move, move_text
from ttt_core.games import PAGES
from ttt_core.learning.agent import Agent
from ttt_core.support.arrays import Floats
from ttt_lab.play.verdict import verdict
from ttt_lab.support.templates import templates_in
from ttt_lab.support.wording import capitalised
from ttt_lab.views import markup
from ttt_lab.views.scene import FEW_BUTTONS, Scene, contents, layout_of, spoken
from ttt_lab.views.shapes import cell_parts, winning_strokes
from ttt_lab.views.svg import UNIT, parts_svg

FOLDER = Path(__file__).parent


def page_of(agent: Agent) -> str:
    """A whole page, which asks the network for nothing."""
    template = templates_in(FOLDER).get_template("offline_page.html")
    return template.render(game=agent.game.appearance, board=Markup(board_of(agent)))


def board_of(agent: Agent) -> str:
    """The board alone, with its style and its script, to stand once in some page."""
    game = _with_rules(agent.game)
    policy, start = policy_of(game, agent), Scene.of(game.start)
    tables = {seat: _reachable(game, policy, seat) for seat in "XO"}
    styles = [markup.CSS, _source("offline.css"), markup.preview_css(range(len(start.cells)))]
    return (
        templates_in(FOLDER)
        .get_template("offline.html")
        .render(
            verdict=verdict(game, grade_policy(game, policy)),
            size=markup.size_of(start),
            smallest=markup.SMALLEST,
            has_picture=bool(game.appearance.width),
            data=htmlsafe_json_dumps(_data(game, policy, tables), separators=(",", ":")),
            style=Markup("".join(styles)),
            script=Markup(_source("offline.js")),
        )
    )


def _with_rules(game: Game) -> Game:
    """An agent's file holds no rules, which alone know of winning lines. Ours are safe to run."""
    if game.rules is None and game.name in PAGES and load_game(game.name) == game:
        return load_game(game.name)
    return game


def _moves_on(board: Board, policy: Floats, person: str) -> list[Move]:
    """All of the person's moves, or those of the agent's that tie for the best."""
    chances = zip(board.legal_moves, policy[board.edges].tolist(), strict=True)
    return [move for move, chance in chances if chance > 0 or board.to_move == person]


def _reachable(game: Game, policy: Floats, person: str) -> dict[Board, int]:
    """The boards that a person in this seat can bring about, numbered from the start."""
    boards, numbers = [game.start], {game.start: 0}
    for board in boards:  # the list grows on the way
        for after in map(board.play, _moves_on(board, policy, person)):
            if after not in numbers:
                numbers[after] = len(boards)
                boards.append(after)
    return numbers


def _data(game: Game, policy: Floats, tables: dict[str, dict[Board, int]]) -> dict[str, Any]:
    """What offline.js reads. It describes the fields."""
    appearance, (scenery, buttons) = game.appearance, layout_of(game)
    place = {move: n for n, move in enumerate(game.moves)}
    endings: dict[str, int] = {}
    positions: dict[str, list[Any]] = {}
    for person, numbers in tables.items():
        positions[person] = []
        for board in numbers:
            if board.is_over:
                ending = endings.setdefault(parts_svg(winning_strokes(board)), len(endings))
                positions[person].append([board.cells, board.winner or "", [], ending])
            else:
                moves = _moves_on(board, policy, person)
                ways = [[place[move], numbers[board.play(move)]] for move in moves]
                positions[person].append([board.cells, board.to_move, ways])
    texts = sorted({cell for numbers in tables.values() for each in numbers for cell in each.cells})
    return {
        "width": appearance.width,
        "unit": UNIT,
        "grid": appearance.grid,
        "noun": capitalised(appearance.cell),
        "scenery": sorted(scenery),
        "looks": [_look(appearance, text) for text in texts if appearance.width],
        "moves": [
            [appearance.clicks(move), move_text(move), spoken(appearance, move)]
            for move in game.moves
        ],
        "buttons": [place[move] for move in buttons],
        "keepsButtons": len(buttons) <= FEW_BUTTONS,
        "endings": list(endings),
        "positions": positions,
    }


def _look(appearance: Appearance, text: str) -> list[str]:
    return [text, parts_svg(cell_parts(appearance, text, (0.5, 0.5))), contents(appearance, text)]


def _source(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
