"""What the notebooks on search measure one player with. Their cells choose the players."""

from functools import lru_cache

import numpy as np

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.judge import grade_policy, turn_chances
from ttt_core.game.players import Player as BoardPlayer
from ttt_core.game.players import policy_of
from ttt_core.game.solver import optimal_moves
from ttt_core.support.errors import InputError
from ttt_studies.search import players
from ttt_studies.search.engine import Integers
from ttt_studies.search.league import play_league
from ttt_studies.search.measures import testbed
from ttt_studies.search.measures.testbed import PER, RULES, Weights, alpha_beta_player
from ttt_studies.search.q_table import QTable
from ttt_studies.search.settings import SearchStudy
from ttt_studies.search.solver import solve


def exam_3x3(player: BoardPlayer) -> dict[str, float]:
    """Exact figures for a player of tic-tac-toe. Blunders are per 10,000 positions."""
    game = tic_tac_toe()
    policy = policy_of(game, player)
    grade, turns = grade_policy(game, policy), turn_chances(game, policy)
    wrong, reached = game.total(policy * ~optimal_moves(game)), turns > 0  # random play tries all
    return {
        "score": grade.expected_score,
        "unbeatable": grade.unbeatable,
        "anywhere": PER * wrong[game.unfinished].mean(),
        "in reach": PER * wrong[reached].mean(),
        "reach": reached.sum() / game.unfinished.sum(),
        "moves": turns.sum(),
    }


def exam_4x4(player: QTable | str, settings: SearchStudy, seed: int) -> dict[str, float]:
    """The solver's figures for a table, or for alpha-beta with this seed's weights of that name."""
    learned = testbed.learn_weights(settings, seed)
    rate: players.Player
    if isinstance(player, QTable):
        rate, met = player._rate, player.positions / solve(*RULES[:3])._unfinished
    elif isinstance(player, str) and player in learned.weights:
        rate, met = alpha_beta_player(learned.weights[player], settings.depth), 0.0
    else:
        raise InputError(f'Give a QTable, "plain", "MMTO" or "fitted", not {player!r}.')
    starts, rng = np.zeros((settings.positions // 30, 2), np.int64), testbed.stream(seed, "exams")
    weak, strong = (
        play_league(RULES, [rate, rival], starts, rng, graded=rival is players.random_player)
        for rival in (players.random_player, players.perfect_player)
    )
    return {
        "met": met,
        "held out": learned.held_out.blunder_rate(learned.held_out.ratings(rate)),
        "own play": PER * weak.blunders[0],
        "score": weak.points[:, 0, 1].mean() / 2,
        "lost": strong.points[:, 1, 0].mean() - 1,  # 4×4 is a draw, so it wins none of these
    }


def match_4x4(weights: Weights, rival: Weights, settings: SearchStudy) -> float:
    """The share of the points that alpha-beta takes with the first weights, from both sides."""
    depth, rng = testbed.checked(settings).depth, testbed.stream(settings.seed, "exams")
    pair = [alpha_beta_player(each, depth) for each in (weights, rival)]
    results = play_league(RULES, pair, _openings(settings.seed, settings.openings), rng, False)
    return float(results.points[:, 0, 1].mean() / 2)


@lru_cache(maxsize=2)
def _openings(seed: int, count: int) -> Integers:
    return testbed.openings(count, testbed.stream(seed, "matches"))
