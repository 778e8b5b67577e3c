"""What the notebook on parallel search measures with: simulated proofs, and matches."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ttt_core.game.board import Board
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import one_of, whole
from ttt_studies.search import splitting
from ttt_studies.search.league import play_league
from ttt_studies.search.master import PLAYOUTS, WORKERS
from ttt_studies.search.parallel_dfpn import VIRTUAL
from ttt_studies.search.players import Player
from ttt_studies.search.position import Position, unpack_unfinished
from ttt_studies.search.prover import THREADS, Simulation

ONE_TREE = "one-tree"


class SimulatedProof(NamedTuple):
    value: int
    nodes: int  # of all the agents
    steps: int  # of one


def simulated_proof(
    position: Position | Board, agents: int, *, virtual: str = "scaled", seed: int = 0
) -> SimulatedProof:
    """Pruned df-pn by agents that take turns, in an order that the seed shuffles."""
    virtual = one_of(*VIRTUAL).check("virtual", virtual)
    team = Simulation(THREADS.check("agents", agents), virtual, SEED.check("seed", seed))
    proof = team.prove(position)
    return SimulatedProof(proof.value, proof.nodes, max(1, team.steps))


def split_match(
    position: Position | Board, games: int, *, workers: int = 8, playouts: int = 300,
    method: str = "split", groups: int = 1, seed: int = 0,
) -> float:  # fmt: skip
    """The team's share of the points against one worker. Each starts half of the games."""
    rules, own, other = unpack_unfinished(position)
    workers, playouts = WORKERS.check("workers", workers), PLAYOUTS.check("playouts", playouts)
    if whole(2, 100_000).check("games", games) % 2:
        raise InputError(f"games must be even, so that both sides start as often, not {games}.")
    method = one_of(*splitting.METHODS, ONE_TREE).check("method", method)
    groups = whole(1, 1 if method == ONE_TREE else workers).check("groups", groups)
    alone = partial(splitting.split_ratings, workers=1, playouts=playouts, method=method, groups=1)
    if method == ONE_TREE:
        team = partial(alone, playouts=PLAYOUTS.check("workers × playouts", workers * playouts))
    else:
        team = partial(alone, workers=workers, groups=groups)
    players: list[Player] = [team, alone]
    openings = [[own, other]] * (games // 2)
    rng = np.random.default_rng(SEED.check("seed", seed))
    results = play_league(rules, players, np.array(openings, np.int64), rng, graded=False)
    return float(results.points[:, 0, 1].sum() / games)
