"""Matches, for decks that are too big to grade exactly."""

import numpy as np

from ttt_core.support.parallel import progress
from ttt_core.support.ranges import SEED
from ttt_core.support.threads import one_blas_thread
from ttt_lab.support.estimates import Estimate, mean
from ttt_studies.hidden.duel.game import checked_duel
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.playing import play
from ttt_studies.hidden.policies import Policy, Rule, as_policy
from ttt_studies.hidden.settings import MATCH_GAMES

DEALS_AT_ONCE = 500
PURPOSE = 1  # keeps a match's deals apart from those of a training run with the same seed


def match(
    game: HiddenGame, one: Policy | Rule, other: Policy | Rule, games: int = 2000, seed: int = 0
) -> Estimate:
    """The first policy's share of the points, with a 95% interval. A draw is half a win.

    Each deal is played four times, so that both policies have both seats with both piles. The
    interval takes those four as one result.
    """
    duel, players = checked_duel(game), [as_policy(game, one), as_policy(game, other)]
    deals = MATCH_GAMES.check("games", games) // 4
    dealing, choosing = np.random.default_rng([SEED.check("seed", seed), PURPOSE]).spawn(2)
    scores = []
    with one_blas_thread(), progress(4 * deals) as advance:
        for done in range(0, deals, DEALS_AT_ONCE):
            piles = duel.shuffle(count := min(DEALS_AT_ONCE, deals - done), dealing)
            states = duel.begin(np.concatenate([piles, piles[:, ::-1]] * 2))
            seating = np.repeat([[0, 1], [1, 0]], 2 * count, axis=0)
            payoffs = play(duel, states, players, seating, choosing).payoffs
            scores.append(((1 + payoffs * (1 - 2 * seating[:, 0])) / 2).reshape(4, -1).mean(axis=0))
            advance(4 * count)
    results = np.concatenate(scores)
    # With one lost and one won deal more, a few equal results don't pass for certainty.
    plain, padded = mean(results), mean(np.append(results, [0, 1]))
    return Estimate(plain.value, min(plain.low, padded.low), max(plain.high, padded.high))
