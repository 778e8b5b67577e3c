"""Geister: its rules, its judges against each other, CFR on beliefs, and the policy's file."""

import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ttt_core import InputError
from ttt_studies import hidden
from ttt_studies.hidden.geister import beliefs, notebook, sampling, solver, sweep
from ttt_studies.hidden.geister.policy import BeliefPolicy
from ttt_studies.hidden.geister.rules import ACTIONS, HOMES, NAMES, GeisterHistory
from ttt_studies.hidden.policies import TabularPolicy
from ttt_studies.hidden.rules import OVER

SAMPLE = Path(__file__).parents[2] / "samples/hidden-geister-1.npz"


def played(corners, moves):
    history = GeisterHistory.of(*map(NAMES.index, corners.split()))
    for move in moves.split():
        assert ACTIONS.index(move) in history.legal() and not history.result
        history = history.after(ACTIONS.index(move))
    return history


def arbitrary(game, seed, levels=3):
    """Any chances, some of them 0, and beliefs that jump anywhere."""
    rng, states = np.random.default_rng(seed), beliefs.all_states(levels, game.rules.squares)
    legal = beliefs.legal(states)
    counts = (rng.random((len(legal), 2, 8)) - 0.3).clip(0) * legal
    updated = rng.integers(levels, size=(len(legal), 8), dtype=np.int8)
    return BeliefPolicy(game, states, counts.astype(np.float32), updated)


def listed(policy):
    """The same policy as a table, which only the judge of listed games can grade."""
    return TabularPolicy(policy.game, policy.chances(policy.game.every_set()))


@pytest.fixture(scope="module")
def trained():
    return hidden.belief_cfr(hidden.load("geister 8"), seed=5, visits_per_ply=400_000)


@pytest.mark.parametrize(
    ("corners", "moves", "payoff"),
    [
        ("a1 a4", "a1a2 a4a3 a2a3", 1),  # the first player takes the good ghost
        ("a1 c4", "a1a2 a4a3 a2a3", -1),  # and the evil one
        ("a1 c4", "a1a2 a4b4 a2a3 c4c3 a3a4 c3b3", 1),  # an escape, though no ply is left
        ("c1 c4", "a1a2 a4b4 a2a3 c4c3 a3a4 c3b3", 0),  # an evil ghost can't escape
        ("a1 c4", "a1a2 a4b4 a2a3 c4c3 a3a4 b4a4", -1),  # taken on the exit
    ],
)
def test_the_ways_in_which_a_game_ends(corners, moves, payoff):
    rules, history = hidden.load("geister 6").rules, played(corners, moves)
    assert rules.turn(history) == OVER and rules.payoff(history) == payoff


def test_the_sizes_are_those_of_the_listed_tree():
    game = hidden.load("Geister  6")
    sizes = notebook.sizes(game)
    assert (sizes["Histories"], sizes["Information sets"]) == (game.tree.size, len(game.tree.sets))
    assert [*notebook.sizes(hidden.load("geister 8")).values()][1:] == [135_139, 537_841, 60_342]
    assert notebook.sizes(hidden.load("geister 12"))["Sequences of moves"] == 54_047_991


@settings(max_examples=60)
@given(st.sampled_from(["a1 a4", "a1 c4", "c1 a4", "c1 c4"]), st.randoms())
def test_a_policy_plays_legal_moves_and_sees_only_its_own_secret(long_policy, corners, rng):
    rules, history = long_policy.game.rules, played(corners, "")
    while rules.turn(history) != OVER:
        chances, known = long_policy.chances_after(history), rules.knowledge(history)
        assert chances[history.legal()].sum() == pytest.approx(1)
        ghosts = [pair[:: 1 if n == history.mover else -1] for n, pair in enumerate(history.ghosts)]
        assert (long_policy.chances_after(history._replace(ghosts=tuple(ghosts))) == chances).all()
        assert list(long_policy.probabilities(known).values()) == list(chances[history.legal()])
        history = history.after(rng.choice(history.legal()))


@pytest.fixture(scope="module")
def long_policy():
    return arbitrary(hidden.load("geister 40"), 0)


def test_random_play_has_its_chances_in_a_game_too_long_to_list():
    random_play = hidden.uniform(hidden.load("geister 40"))
    moves = ["b1a1", "b1b2", "c1c2"]
    assert random_play.probabilities("a1 a1b1 a4a3") == dict.fromkeys(moves, 1 / 3)
    with pytest.raises(InputError, match="has no information set 'b2'"):
        random_play.probabilities("b2")


def test_the_sweep_agrees_with_the_judge_of_listed_games_at_eight_plies(trained):
    game, table = trained.game, listed(trained)
    assert hidden.exploitability(game, trained) == pytest.approx(
        hidden.exploitability(game, table), abs=1e-9
    )
    assert hidden.value(game, trained) == pytest.approx(hidden.value(game, table), abs=1e-9)
    assert hidden.exploitability(game, hidden.uniform(game)) == pytest.approx(0.481, abs=5e-4)


@pytest.mark.parametrize(
    ("plies", "squares"),
    [(1, ""), (3, ""), (4, ""), (6, ""), (4, "a3 b1 b4 c4"), (4, "c3 b1 b4 a4")],
)
def test_the_judges_agree_on_arbitrary_policies(plies, squares, monkeypatch):
    monkeypatch.setattr(sweep, "NODES_AT_ONCE", 7)  # so that the sweep is stopped and taken up
    game = hidden.load(f"geister {plies} {squares}")
    one, other = arbitrary(game, plies), arbitrary(game, 9, levels=5)
    exact = hidden.exploitability(game, listed(one))
    assert hidden.exploitability(game, one) == pytest.approx(exact, abs=1e-9)
    assert hidden.exploitability_bounds(game, listed(one)) == (exact, exact)
    assert hidden.value(game, one, other) == pytest.approx(
        hidden.value(game, listed(one), listed(other)), abs=1e-9
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_bounds_close_in_on_the_exact_grade(trained, seed):
    policy = arbitrary(hidden.load(f"geister {8 + seed}"), seed) if seed else trained
    floor, ceiling = hidden.exploitability_bounds(policy.game, policy)
    exact = hidden.exploitability(policy.game, policy)
    assert floor - 1e-9 <= exact <= ceiling + 1e-9 < floor + 0.015


def test_beliefs_follow_bayes_rule_and_stay_after_a_move_that_is_never_made():
    states = beliefs.all_states(5, HOMES)
    updated, state = beliefs.unmoved(states), states.start - 5  # the mover's belief is 0.3
    counts = np.zeros((len(updated), 2, 8), np.float32)
    counts[state, :, :3] = [[90, 10, 35], [10, 90, 65]]
    beliefs.fit_beliefs(states, counts, 1.0, updated)
    assert updated[state].tolist() == [0, 4, 3, 1, 1, 1, 1, 1]
    assert updated[state + 10].tolist() == [3] * 8


def test_an_evil_ghost_that_stays_on_an_exit_is_known():
    game = hidden.load("geister 10")
    policy = hidden.belief_cfr(game, visits_per_ply=0)
    assert policy.beliefs("a1") == dict.fromkeys(["a1", "c1", "a4", "c4"], 0.5)
    told = policy.beliefs("c4 a1a2 a4b4 a2a3 c4c3 a3a4 c3b3 c1c2")
    assert told["a4"] == pytest.approx(0.1) and told["c2"] == pytest.approx(0.9)
    assert policy.beliefs("c1 a1a2 a4b4 a2a3 c4c3 a3a4 c3b3")["a4"] == pytest.approx(0.1)  # at once


def test_beliefs_beat_the_position_alone(trained):
    game = trained.game
    alone = hidden.belief_cfr(game, seed=5, visits_per_ply=400_000, levels=1)
    assert 1.5 * hidden.exploitability(game, trained) < hidden.exploitability(game, alone)
    assert hidden.exploitability(game, trained) < 0.04 and alone.states_met < trained.states_met


@pytest.mark.parametrize(
    "change",
    [{"depth": 1}, {"depth": 12}, {"leaves": "playout"}, {"leaves": "one value"}, {"secrecy": 0}],
)
def test_each_variant_learns_and_differs(change):
    game, work = hidden.load("geister 7"), {"visits_per_ply": 100_000, "levels": 3}
    usual, varied = (
        hidden.exploitability(game, hidden.belief_cfr(game, **work | x)) for x in ({}, change)
    )
    assert usual != varied < hidden.exploitability(game, hidden.uniform(game)) / 2


def test_both_seats_learn_even_if_one_tree_fills_a_round():
    game = hidden.load("geister 10")
    policy = hidden.belief_cfr(game, visits_per_ply=5000, depth=10, levels=1)
    for known in ("a1", "a4 a1a2"):
        assert max(policy.probabilities(known).values()) > 0.2501


def test_ctrl_c_stops_a_round_part_way_and_changes_nothing(monkeypatch):
    game, work = hidden.load("geister 8"), {"visits_per_ply": 20_000, "levels": 3}
    whole, run = hidden.belief_cfr(game, **work), hidden.BeliefCFR(game, **work).run(5)
    monkeypatch.setattr(solver, "PIECE", 1)
    walk, before = sampling.walk, run.visits
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sampling, "walk", lambda *x: signal.raise_signal(signal.SIGINT) or walk(*x))
        run.run()
    assert run.rounds == 5 and run.visits > before
    assert (run.run().policy.machine.chances == whole.machine.chances).all()


def test_too_many_pairs_of_states_are_refused_at_once():
    game = hidden.load("geister 13")
    one, other = (hidden.belief_cfr(game, seed, levels=9, visits_per_ply=200) for seed in (0, 1))
    with pytest.raises(InputError, match="9 and 9 levels"):
        hidden.value(game, one, other)
    assert (
        abs(hidden.value(game, one)) < 1 and abs(hidden.value(game, one, hidden.uniform(game))) < 1
    )


def test_a_run_goes_on_as_if_it_had_never_stopped():
    game, work = hidden.load("geister 9"), {"visits_per_ply": 5000, "levels": 3}
    run = hidden.BeliefCFR(game, 3, **work).run(70)
    early = run.policy
    before = early.machine.chances.copy()
    whole, other = (hidden.belief_cfr(game, seed, **work).machine for seed in (3, 4))
    assert (run.run().policy.machine.chances == whole.chances).all()
    assert (early.machine.chances == before).all() and (other.chances != whole.chances).any()
    assert 45_000 <= run.visits < 46_000


@pytest.mark.parametrize(
    ("squares", "front", "corner"), [("a3 b1 b4 c4", "a3", "a4"), ("b1 c3 a4 b4", "c3", "c4")]
)
def test_the_guarded_exit_is_solved_as_by_hand(squares, front, corner, tmp_path):
    game, step = hidden.load(f"geister 2 {squares}"), front + corner
    policy = hidden.belief_cfr(game, 1, visits_per_ply=200_000, secrecy=0, softness=0)
    policy.save(tmp_path / "policy.npz")
    policy = hidden.load_policy(tmp_path / "policy.npz", game)
    assert hidden.value(game, policy) == pytest.approx(1 / 4, abs=0.01)
    assert policy.probabilities("b1")[step] == pytest.approx(1, abs=0.02)
    assert policy.probabilities(front)[step] == pytest.approx(1 / 2, abs=0.05)
    assert policy.beliefs(f"b4 {step}")[corner] == pytest.approx(0.3)
    assert notebook.sizes(game)["Information sets"] == len(game.tree.sets)
    with pytest.raises(InputError, match="not 'geister 2'"):
        hidden.load_policy(tmp_path / "policy.npz", hidden.load("geister 2"))


def test_the_bluff_is_a_real_game_with_beliefs_by_bayes_rule(trained):
    bluff = notebook.find_bluff(trained, seed=1)
    last, player = bluff.histories[-1], bluff.bluffer
    assert last.mover != player and 0 < bluff.share < 1
    assert ACTIONS[last.moves[-1]][2:] == NAMES[last.ghosts[player][1]]  # the evil one just moved
    assert notebook.share_moved(trained) < 0.2 < notebook.share_moved(arbitrary(trained.game, 0))
    corner, chances = last.dealt[player], []
    for start in (corner, (2, 20)[player] - corner):  # its chance of these moves with each secret
        names = [" ".join([NAMES[start], *(ACTIONS[m] for m in x.moves)]) for x in bluff.histories]
        own = range(player, len(last.moves), 2)
        chances += [np.prod([trained.probabilities(names[n])[ACTIONS[last.moves[n]]] for n in own])]
    assert bluff.exact[0] == bluff.rounded[0] == 0.5
    assert bluff.exact[-1] == pytest.approx(chances[1] / sum(chances))
    assert len(notebook.draw_bluff(bluff).axes) == len(bluff.histories) + 1


def test_a_saved_policy_keeps_its_beliefs(long_policy, tmp_path):
    long_policy.save(tmp_path / "mine.npz")
    again = hidden.load_policy(tmp_path / "mine.npz", long_policy.game).machine
    assert (again.chances == long_policy.machine.chances).all()
    assert (again.onward == long_policy.machine.onward).all()
    with pytest.raises(InputError, match="for the game 'geister 40', not 'geister 8'"):
        hidden.load_policy(tmp_path / "mine.npz", hidden.load("geister 8"))


def test_a_file_of_format_1_still_plays_as_it_did():
    game = hidden.load("geister 8")
    policy = hidden.load_policy(SAMPLE, game)
    assert hidden.exploitability(game, policy) == pytest.approx(0.049904, abs=1e-6)
    assert policy.probabilities("c4 a1a2 a4b4 a2a3")["c4c3"] == pytest.approx(0.002172, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"levels": 4}, "odd number"),
        ({"levels": 5}, "don't fit"),
        ({"counts": lambda x: x * np.nan}, "not finite"),
        ({"counts": lambda x: x + 1}, "illegal moves"),
        ({"updated": lambda x: x + 3}, "not among its levels"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, change, cause):
    stored = dict(np.load(SAMPLE))
    stored |= {key: new(stored[key]) if callable(new) else new for key, new in change.items()}
    np.savez(tmp_path / "bad.npz", **stored)
    with pytest.raises(InputError, match=cause):
        hidden.load_policy(tmp_path / "bad.npz", hidden.load("geister 8"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: hidden.load("geister"), "geister 8"),
        (lambda _: hidden.load("geister 0"), "from 1 to 100"),
        (lambda _: hidden.load("geister 8.5"), "from 1 to 100"),
        (lambda _: hidden.load("geister 8 a3 a3 b4 c4"), "four different squares"),
        (lambda _: hidden.load("geister 8 a3 b1 b4"), "four different squares"),
        (lambda _: hidden.load("geister 8 a4 b1 b4 c4"), "on one of its exits"),
        (lambda _: hidden.load("geister 8 a3 c1 b4 c4"), "No game of Geister reaches"),
        (lambda _: hidden.belief_cfr(hidden.load("kuhn")), "Give a Geister"),
        (lambda p: hidden.belief_cfr(p.game, levels=4), "an odd number"),
        (lambda p: hidden.belief_cfr(p.game, dept=4), "Did you mean depth"),
        (lambda p: hidden.exploitability(p.game, p), "exploitability_bounds"),
        (lambda p: hidden.exploitability(hidden.load("geister 8"), p), "not 'geister 8'"),
        (lambda p: hidden.cfr_plus(p.game), "Up to 8 plies can be listed"),
        (lambda p: p.probabilities("a4"), "'a4': name the .* squares are a1 and c1"),
        (lambda p: p.probabilities("a4 a1a3"), "move 1, 'a1a3', is not legal"),
        (lambda p: p.beliefs("a4 a1a2 a4a3 a2a3"), "the game is over after move 3"),
        (lambda p: p.beliefs(None), "no information set None"),
        (lambda p: notebook.find_bluff(hidden.uniform(p.game)), "belief_cfr"),
    ],
)
def test_a_mistake_is_named(long_policy, call, cause):
    with pytest.raises(InputError, match=cause):
        call(long_policy)
