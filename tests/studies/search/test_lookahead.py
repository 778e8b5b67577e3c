import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.support.arrays import best_of
from ttt_studies.search import Position, alpha_beta, lookahead, mmto, prove, solve
from ttt_studies.search.batches import class_numbers, random_positions
from ttt_studies.search.engine import rules_of
from ttt_studies.search.evaluation import Evaluation, features, plain_weights
from ttt_studies.search.measures import testbed
from ttt_studies.search.players import blunder_chances, look_ahead
from ttt_studies.search.solver import exact_values

RULES = rules_of(4, 4, 4)
ORDERS = st.permutations(range(16))


def sample(size):
    rng = np.random.default_rng(0)
    return random_positions(RULES, rng.integers(2, 15, size), rng)


@settings(max_examples=40)
@given(
    st.sampled_from([(3, 3, 3), (3, 4, 3), (4, 4, 4)]),
    ORDERS,
    st.integers(5, 14),
    st.integers(1, 3),
    st.lists(st.integers(-9, 9), min_size=6, max_size=6),
)
def test_pruning_changes_no_value(plain, reach, game, order, plies, depth, weights):
    position, weights = reach(game, order, plies), weights[: 2 * game[2] - 2]
    values = alpha_beta(position, depth, weights)
    assert tuple(np.flatnonzero(~np.isnan(values))) == position.legal_moves
    for move in position.legal_moves:
        assert values[move] == -plain.value(game, position.play(move).cells, depth - 1, weights)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_value_is_that_of_the_leaf_of_its_principal_variation(depth):
    weights = np.array([0.3, 2.1, 11.0, -0.4, -1.3, -5.0])
    values, leaves, _ = look_ahead(RULES, sample(200), Evaluation(weights), depth)
    guessed = ~np.isnan(values) & (leaves["sign"] != 0)
    ends = np.column_stack([leaves["own"][guessed], leaves["other"][guessed]])
    assert guessed.sum() > 500
    assert values[guessed] == pytest.approx((-1) ** depth * features(RULES, ends) @ weights)
    assert (leaves["sign"][guessed] == (-1) ** depth).all()


@pytest.mark.parametrize("game", [(3, 3, 3), (3, 4, 3), (3, 4, 4), (4, 4, 3), (4, 4, 4)])
@given(ORDERS, st.integers(0, 15))
def test_every_proof_agrees_with_the_solver(reach, game, order, plies):
    position = reach(game, order, max(plies, 4) if game == (4, 4, 4) else plies)
    proofs = [prove(position, "alpha-beta", table=table) for table in (True, False)]
    values = {proof.value for proof in [*proofs, prove(position)]}
    assert values == {solve(*game).value_of(position)}


def test_a_table_saves_nodes_and_proof_numbers_find_a_win_on_a_large_board():
    drawn = Position(4, 4, 4, [0, 5, 3, 6])
    assert 5 * prove(drawn, "alpha-beta").nodes < prove(drawn, "alpha-beta", table=False).nodes
    assert prove(drawn).nodes < 15 * prove(drawn, "alpha-beta").nodes
    assert prove(Position(8, 8, 4, [54, 0, 45, 7])).value == 1


def test_a_proof_that_outgrows_its_table_is_refused(monkeypatch):
    monkeypatch.setattr(lookahead, "MOST_STORED", 20_000)
    for method in ("df-pn", "alpha-beta"):
        with pytest.raises(ttt.InputError, match="too hard"):
            prove(Position(8, 8, 6), method)


@pytest.mark.parametrize("depth", [1, 2])
def test_the_gradient_is_that_of_the_loss(depth):
    batch, weights = sample(400), np.array([0.31, 0.53, 1.17, -0.29, -0.71, -0.83])
    expert = best_of(exact_values(RULES, batch))
    gradient = mmto.objective(RULES, batch, expert, weights, depth)[1]
    direction = np.array([1.0, -0.7, 0.4, 0.9, -1.3, 0.6])
    for nudge in 1e-7 * (direction * np.eye(6)):
        up, down = (
            mmto.objective(RULES, batch, expert, weights + d, depth)[0] for d in (nudge, -nudge)
        )
        assert gradient @ nudge == pytest.approx((up - down) / 2, rel=1e-3)


def test_equally_good_moves_carry_no_penalty():
    batch, weights = sample(50), plain_weights(4)
    loss, _ = mmto.objective(RULES, batch, ~np.isnan(exact_values(RULES, batch)), weights, 2)
    assert loss == pytest.approx(mmto.L1 * 26)


def test_mmto_cuts_the_blunders_on_other_symmetry_classes(monkeypatch):
    trained_on, learn = [], mmto.learn_from_moves
    monkeypatch.setattr(mmto, "learn_from_moves", lambda *a: trained_on.append(a[1]) or learn(*a))
    monkeypatch.setattr(testbed, "Sample", lambda batch: batch)  # all of the held-out positions
    weights, path, held_out = testbed._learn_weights.__wrapped__(0, 30_000, 2)
    classes = [set(class_numbers(RULES, batch, 0)) for batch in (trained_on[0], held_out)]
    assert not classes[0] & classes[1] and min(map(len, classes)) > 5000
    assert np.linalg.norm(path, axis=1) == pytest.approx(np.linalg.norm([1, 3, 9] * 2))
    exact = exact_values(RULES, held_out)
    blunders = {
        name: blunder_chances(look_ahead(RULES, held_out, Evaluation(each), 2).values, exact).sum()
        for name, each in weights.items()
    }
    assert max(blunders["MMTO"], blunders["fitted"]) < blunders["plain"] / 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: alpha_beta(Position(4, 4, 4), 0), "depth must be"),
        (lambda: alpha_beta(Position(4, 4, 4), 2, [1, 3, 9]), "must be 6 numbers"),
        (lambda: alpha_beta(ttt.Board(), 2, [1, 3, np.nan, 1]), "A weight must be"),
        (lambda: prove(ttt.Board(), table=False), "it needs one"),
        (lambda: prove(ttt.Board(), "minimax"), '"df-pn" or "alpha-beta"'),
        (lambda: prove(ttt.Board.parse("XXX/OO./...")), "the game is over"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ttt.InputError, match=message):
        call()
