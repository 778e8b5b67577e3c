"""Phantom tic-tac-toe: what a position is worth in the open, and with the marks hidden."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ttt_core.game.board import Board
from ttt_core.game.solver import move_results
from ttt_core.support.errors import InputError, expect
from ttt_lab.plots.style import in_our_style, new_figure
from ttt_lab.views.drawing import draw_board, shade
from ttt_lab.views.shapes import centre
from ttt_studies.hidden.games import HiddenGame, checked_game
from ttt_studies.hidden.phantom import Phantom
from ttt_studies.hidden.policies import Policy
from ttt_studies.hidden.walks import history_values

SHOWN = 0.005  # smaller chances are left off the boards


def open_value(game: HiddenGame) -> int:
    """+1, 0 or −1 for X after the same opening, if both see the whole board and play perfectly."""
    board = _rules(game).start().board
    score = move_results(board.game)[board.edges].max()  # the mover's: 1, ½ or 0
    return round(2 * float(score) - 1) * (1 if board.to_move == "X" else -1)


@in_our_style
def draw_guess(policy: Policy) -> Figure:
    """The first secret move; then the other's first attempt, over the two likeliest truths."""
    expect(policy, Policy, "Give a policy for phantom tic-tac-toe")
    game, rules = policy.game, _rules(policy.game)
    start, first_child = rules.start(), game.tree.histories.first_child
    hider, worth = start.board.to_move, np.array(history_values(game, policy))
    secret, truths = policy.probabilities(rules.knowledge(start)), rules.moves(start)
    going = [square for square, truth in truths.items() if not truth.board.is_over]
    likeliest = sorted(sorted(going, key=lambda square: -round(secret[str(square)], 2))[:2])
    figure = new_figure(1.95, 1.8 * (1 + len(likeliest)))
    first, *others = figure.subplots(1, 1 + len(likeliest), squeeze=False)[0]
    _draw(first, start.board, secret, f"{hider}'s secret move")
    for axes, square in zip(others, likeliest, strict=True):
        truth, history = truths[square], first_child[0] + list(truths).index(square)
        attempts = policy.probabilities(rules.knowledge(truth))
        _draw(axes, truth.board, attempts, f"{truth.board.to_move}'s attempt, if it was {square}")
        ahead = worth[first_child[history] : first_child[history + 1]] * (-1 if hider == "X" else 1)
        for attempt, value in zip(attempts, ahead, strict=True):
            if value > -0.5:
                shade(axes, int(attempt))
    return figure


def _draw(axes: Axes, board: Board, chances: Mapping[str, float], title: str) -> None:
    draw_board(axes, board, weight=2.4)
    axes.set_title(title, size=10, pad=3)
    for square, chance in chances.items():
        if chance >= SHOWN:
            axes.text(
                *centre(int(square)), f"{chance:.0%}", ha="center", va="center_baseline", size=9
            )


def _rules(game: HiddenGame) -> Phantom:
    if not isinstance(rules := checked_game(game).rules, Phantom):
        raise InputError(f"This is for phantom tic-tac-toe, not for {game.name!r}.")
    return rules
