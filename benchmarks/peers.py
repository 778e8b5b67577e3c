"""Us and OpenSpiel side by side, on one core. Run by `make bench`; see docs/performance.md."""

import random
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import numpy as np
import pyspiel
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import best_response, expected_game_score, tabular_qlearner
from timing import compare, duration, in_turn, rate, row, seconds

import ttt_core as ttt

GAME = pyspiel.load_game("tic_tac_toe")
OTHER_GAMES = {
    "nim": "nim(pile_sizes=1;3;5;7,is_misere=False)",
    "connect-four": "connect_four(rows=4,columns=4)",
}
SEEDS = (30_000, 30_001, 30_002)
CHECK_EVERY, GIVE_UP = 1_000, 300_000  # games


class Peer:
    """A QLearner for each seat, with OpenSpiel's default settings."""

    def __init__(self, seed: int, *, self_play: bool, game: pyspiel.Game = GAME) -> None:
        np.random.seed(seed)  # noqa: NPY002  # QLearner draws from NumPy's global generator
        self.environment, self.rng = rl_environment.Environment(game), random.Random(seed)
        actions = game.num_distinct_actions()
        self.learners = [tabular_qlearner.QLearner(seat, actions) for seat in (0, 1)]
        self.self_play = self_play

    def train(self, games: int) -> None:
        for number in range(games):
            seats = (0, 1) if self.self_play else (number % 2,)
            step = self.environment.reset()
            while not step.last():
                if (mover := step.observations["current_player"]) in seats:
                    action = self.learners[mover].step(step).action
                else:
                    action = self.rng.choice(step.observations["legal_actions"][mover])
                step = self.environment.step([action])
            for seat in seats:
                self.learners[seat].step(step)

    def probabilities(self, board: ttt.Board) -> np.ndarray:
        """Its greedy play, for our judge. It keys its values by the observation's planes."""
        key = str([float(cell == mark) for mark in ".OX" for cell in board.cells])
        known = self.learners["XO".index(board.to_move)]._q_values.get(key, {})
        values = np.full(9, -np.inf)
        values[list(board.legal_moves)] = [known.get(move, 0.0) for move in board.legal_moves]
        return (values == values.max()) / (values == values.max()).sum()


def training() -> None:
    for name, opponent in (("against random play", "random"), ("by self-play", "self")):
        peer, ours = Peer(0, self_play=opponent == "self"), ttt.Settings(opponent=opponent)
        timers = (
            lambda ours=ours: seconds(partial(ttt.train, ours), 10) / ours.games,
            lambda peer=peer: seconds(partial(peer.train, 2_000)) / 2_000,
        )
        compare(f"Training games a second, {name}", *in_turn(*timers, repeats=9), rate)


def other_games() -> None:
    """Our runs have each game's own settings, and include the grade after every epoch."""
    for name, theirs in OTHER_GAMES.items():
        for how, opponent in (("against random play", "random"), ("by self-play", "self")):
            peer = Peer(0, self_play=opponent == "self", game=pyspiel.load_game(theirs))
            ours = ttt.Settings.preset(name, opponent=opponent)
            timers = (
                lambda ours=ours: seconds(partial(ttt.train, ours)) / ours.games,
                lambda peer=peer: seconds(partial(peer.train, 1_000)) / 1_000,
            )
            compare(f"  {name}, {how}", *in_turn(*timers, repeats=5), rate)


def own_learner() -> None:
    peer, ours = Peer(0, self_play=False), ttt.Settings(learner="learner.py:QLearner")
    timers = (
        lambda: seconds(partial(ttt.train, ours)) / ours.games,
        lambda: seconds(partial(peer.train, 4_000)) / 4_000,
    )
    compare("  with learner.py, against random play", *in_turn(*timers, repeats=9), rate)
    (time,) = in_turn(partial(seconds, partial(ttt.check, ours.learner)), repeats=5)
    row("  checking learner.py", duration(time))


def time_until_unbeatable() -> None:
    """Medians over the seeds. OpenSpiel has no symmetry, so we are timed without it as well."""
    their_time, their_games = np.median([_peer_until_unbeatable(seed) for seed in SEEDS], axis=0)
    for name, symmetry in (
        ("Time until unbeatable in both seats", True),
        ("  without symmetry", False),
    ):
        time, games = np.median([_until_unbeatable(seed, symmetry) for seed in SEEDS], axis=0)
        compare(name, time, their_time)
        compare("    games needed", games, their_games, "{:,.0f}".format)


def _until_unbeatable(seed: int, symmetry: bool) -> tuple[float, int]:
    settings = ttt.Settings.preset("self-play", seed=seed, symmetry=symmetry, epochs=2_000)
    history = ttt.train(settings).history
    enough = replace(settings, epochs=int(history.epoch[history.unbeatable].min()))
    return *in_turn(partial(seconds, partial(ttt.train, enough), 5), repeats=5), enough.games


def _peer_until_unbeatable(seed: int) -> tuple[float, int]:
    peer, spent, games = Peer(seed, self_play=True), 0.0, 0
    while not ttt.grade(peer).unbeatable:  # its grading is not counted
        if games >= GIVE_UP:
            print(f"  With seed {seed}, OpenSpiel was stopped while it could still be beaten.")
            break
        spent, games = spent + seconds(partial(peer.train, CHECK_EVERY)), games + CHECK_EVERY
    return spent, games


def grading() -> None:
    agent, table = ttt.train().agent, policy.TabularPolicy(GAME)
    for n, state in enumerate(table.states):
        table.action_probability_array[n] = agent.probabilities(ttt.Board.parse(str(state)))
    chance, start = policy.UniformRandomPolicy(GAME), GAME.new_initial_state()

    def score() -> float:
        seats = enumerate(([table, chance], [chance, table]))
        return sum(expected_game_score.policy_value(start, two)[n] + 1 for n, two in seats) / 4

    def score_and_verdict() -> tuple[float, bool]:
        rivals = (best_response.BestResponsePolicy(GAME, seat, table) for seat in (0, 1))
        return score(), all(rival.value(start) <= 0 for rival in rivals)

    grade, (their_score, their_verdict) = ttt.grade(agent), score_and_verdict()
    if abs(grade.expected_score - their_score) > 1e-9 or grade.unbeatable != their_verdict:
        raise SystemExit("The two judges disagree, so their times can't be compared.")
    ours, whole, part = in_turn(
        partial(seconds, partial(ttt.grade, agent), 2_000),
        partial(seconds, score_and_verdict),
        partial(seconds, score, 3),
        repeats=3,
    )
    compare("Exact grade: the score and the verdict", ours, whole)
    compare("The same, against OpenSpiel's score alone", ours, part)


if __name__ == "__main__":
    row(f"One core; OpenSpiel {version('open_spiel')}", "ours", "OpenSpiel", "ratio")
    training()
    other_games()
    own_learner()
    grading()
    time_until_unbeatable()
