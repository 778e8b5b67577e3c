import copy
import math
import re

import joblib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt_core as ttt
from ttt_core.game.board import tic_tac_toe
from ttt_core.game.solver import optimal_moves
from ttt_core.game.squares import boards, by_square, representatives
from ttt_lab.play.board_widget import BoardWidget
from ttt_lab.play.match import Match
from ttt_studies.search import Position, Searcher, Tree, batches, best_move, uct
from ttt_studies.search.kept_tree import KeptTreeMatch


def walk(tree, nodes, *moves):
    """Each of these nodes, which come after these moves, and all below them, with its children."""
    for node in nodes:
        children = tree.children(*moves, node.move)
        yield node, children
        yield from walk(tree, children, *moves, node.move)


@pytest.mark.parametrize(
    ("board", "move"),
    [("XX./OO./...", 2), ("XX./OO./..X", 5), ("X../OO./..X", 5), ("XX./.O./...", 2)],
    ids=["X wins", "O wins", "X blocks", "O blocks"],
)
def test_it_takes_wins_and_blocks_threats_in_both_seats(board, move):
    assert {best_move(ttt.Board.parse(board), 1000, seed) for seed in range(5)} == {move}


def test_it_plays_an_optimal_move_in_every_class_of_positions():
    live = [n for n in representatives(True) if not boards()[n].is_over]
    optimal = by_square(optimal_moves(tic_tac_toe()))
    assert [n for n in live if not optimal[n, best_move(boards()[n], 10_000, 1)]] == []


def test_the_most_travelled_line_is_a_draw():
    ends = [Tree(ttt.Board(), seed=seed).grow(10_000).line()[-1].position for seed in range(10)]
    assert all(end.is_over and end.winner is None for end in ends)


def test_selection_follows_the_printed_bound():
    for c, playouts in ((0.3, 40), (1.0, 200), (5.0, 90), (9.0, 2**17 - 10)):
        tree = Tree(ttt.Board(), exploration=c, symmetry=False).grow(playouts)
        for _ in range(30):
            before = {node.move: node for node in tree.children()}
            bounds = {
                move: node.wins / node.visits + c * math.sqrt(math.log(tree.visits) / node.visits)
                for move, node in before.items()
            }
            (chosen,) = (n.move for n in tree.grow(1).children() if n != before[n.move])
            assert bounds[chosen] == pytest.approx(max(bounds.values()))


def test_playouts_are_uniformly_random_games():
    search = Tree(ttt.Board())._search
    by_tables = [uct.play_out(search, uct.ROOT) for _ in range(20_000)]
    by_lines = [uct.random_game(search.rules, 0, 0, search.rng, search.squares) for _ in by_tables]
    for scores in (by_tables, by_lines):  # O's, who "moved into" the root
        shares = [scores.count(score) / len(scores) for score in (0, 0.5, 1)]
        assert shares == pytest.approx([737 / 1260, 160 / 1260, 363 / 1260], abs=0.012)


def test_a_kept_tree_goes_on_by_the_printed_bound():
    tree = Tree(ttt.Board()).grow(3000).play(8)
    before = {node.move: node for node in tree.children()}
    bounds = {
        move: node.wins / node.visits + math.sqrt(math.log(tree.visits) / node.visits)
        for move, node in before.items()
    }
    (chosen,) = (n.move for n in tree.grow(1).children() if n != before[n.move])
    assert bounds[chosen] == pytest.approx(max(bounds.values()))


@settings(max_examples=25)
@given(
    st.sampled_from([(3, 3, 3), (3, 4, 3), (4, 4, 4), (8, 8, 3)]),
    st.permutations(range(64)),
    st.booleans(),
)
def test_a_tree_that_is_kept_through_a_game_adds_up(game, order, symmetry):
    tree = Tree(Position(*game), symmetry=symmetry)
    for square in [square for square in order if square < game[0] * game[1]][:5]:
        assert tree.grow(70).visits >= 70
        nodes = list(walk(tree, tree.children()))
        assert tree.size == 1 + len(nodes)
        for node, children in nodes:
            if node.position.is_over:
                assert not children and node.wins == node.visits * (
                    1 if node.position.winner else 0.5
                )
                continue
            # One playout made the node, and each other went on to a child, whose win is its loss.
            assert node.visits == 1 + sum(child.visits for child in children)
            assert node.wins - sum(child.visits - child.wins for child in children) in (0, 0.5, 1)
        if tree.play(square).position.is_over:
            break


def test_a_twin_of_the_searched_move_inherits_its_subtree_turned():
    for corner in (0, 2, 6, 8):
        tree = Tree(ttt.Board()).grow(5000)
        searched = next(node for node in tree.children() if node.move in (0, 2, 6, 8))
        replies = tree.children(searched.move)
        assert len(tree.children()) == 3 and len(replies) == 5
        seen_from_above = tree.children(corner)
        assert copy.copy(tree).play(corner).children() == seen_from_above
        assert tree.play(corner).visits == searched.visits
        for old, new in zip(replies, tree.children(), strict=True):
            assert old.visits == new.visits
        assert {(min(b.cells for b in n.position.symmetries()), n.wins) for n in replies} == {
            (min(b.cells for b in n.position.symmetries()), n.wins) for n in tree.children()
        }
        assert tree.grow(2000).best_move() == 4


def test_equal_visits_are_settled_by_the_wins():
    board = ttt.Board.parse("XX./OO./...")
    assert {Tree(board, seed=seed).grow(5).children()[0].wins for seed in range(9)} == {1}


def test_growing_in_steps_is_growing_at_once():
    whole, steps = Tree(Position(4, 4, 4), seed=3), Tree(Position(4, 4, 4), seed=3)
    assert whole.grow(45_000).children() == steps.grow(1).grow(999).grow(44_000).children()
    assert whole.children() != Tree(Position(4, 4, 4), seed=2**64 - 1).grow(45_000).children()


def test_the_last_square_of_the_largest_board():
    position = Position(8, 8, 4, [60, 59, 61, 0, 62, 8])
    assert best_move(position, 3000) == 63 and position.play(63).winner == "X"


def test_a_searcher_is_the_same_alone_in_bulk_and_on_one_core(monkeypatch):
    monkeypatch.setattr(batches, "NODES_AT_ONCE", 2000)
    in_bulk = ttt.grade(searcher := Searcher(playouts=40, seed=5))
    with joblib.parallel_config(n_jobs=1):
        assert ttt.grade(Searcher(playouts=40, seed=5)) == in_bulk
    assert ttt.grade(searcher.probabilities) == in_bulk
    for board in (board for board in boards()[::40] if not board.is_over):
        assert searcher.probabilities(board)[best_move(board, 40, 5)] > 0
    assert not in_bulk.unbeatable and ttt.grade(Searcher(playouts=2000)).unbeatable


def test_the_board_shows_the_search_behind_the_move(project):
    widget = BoardWidget(
        Match(project, {"UCT": Searcher(playouts=500, symmetry=False)}, "UCT", "X")
    )
    assert widget.reasons.value == ""
    widget.squares[0].click()
    children = Tree(ttt.Board().play(0), symmetry=False).grow(500).children()
    assert widget.match.round.moves == [0, children[0].move]
    chosen = re.search(r'ttt-chosen"[^>]*title="(.*?)"', widget.reasons.value)[1]
    assert chosen.startswith(f"Square {children[0].move}: empty, {children[0].visits} visits")
    shown = re.findall(r'title="Square \d: (?:empty, )?(\w+)', widget.reasons.value)
    assert dict(enumerate(shown)) == {0: "X"} | {x.move: str(x.visits) for x in children}
    widget.undo.click()
    assert widget.reasons.value == "" == widget.errors.value


def test_the_playable_searcher_keeps_its_tree_and_says_so(project):
    match = KeptTreeMatch(project, {"UCT": Searcher(playouts=200, symmetry=False)}, "UCT", "X")
    widget, tree = BoardWidget(match), Tree(ttt.Board(), symmetry=False)
    widget.squares[0].click()
    assert "It kept 0 playouts" in widget.reasons.value
    tree.play(tree.play(0).grow(200).best_move())
    likeliest = tree.children()[0]
    assert likeliest.visits > 1
    for _ in range(2):
        widget.squares[likeliest.move].click()
        assert f"It kept {likeliest.visits} playouts" in widget.reasons.value
        grown = copy.copy(tree).play(likeliest.move).grow(200)
        assert match.round.moves[-1] == grown.best_move()
        shown = {move: int(notes[0].split()[0]) for move, notes in match.reasons.notes.items()}
        assert shown == {child.move: child.visits for child in grown.children()}
        widget.undo.click()


def test_the_way_to_beat_a_kept_tree_works_without_the_lesson(project):
    match = KeptTreeMatch(project, {"UCT": Searcher(playouts=10)}, "UCT")
    match.show_how_to_beat()
    seat, lesson = match.round.seat, match.round.lesson
    match.new_game(seats=seat)
    for move in lesson["XO".index(seat) :: 2]:
        match.play(move)
    assert match.board.winner == seat and tuple(match.round.moves) == lesson


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: best_move(ttt.Board.parse("XXX/OO./..."), 10, 0), "the game is over"),
        (lambda: best_move("X........", 10, 0), "Give a Board or a Position"),
        (lambda: best_move(ttt.Board(), 0, 0), "simulations must be a whole number from 1"),
        (lambda: best_move(ttt.Board(), 10**9, 0), "simulations must be"),
        (lambda: best_move(ttt.Board(), 10, -1), "seed must be"),
        (lambda: Tree(ttt.Board(), exploration=math.nan), "exploration must be"),
        (lambda: Tree(ttt.Board()).best_move(), "Grow it first"),
        (lambda: Tree(ttt.Board()).children(4), "no node for the moves"),
        (lambda: Tree(ttt.Board()).grow(1).grow(10**7), "in all"),
        (lambda: Tree(ttt.Board.parse("XX./OO./...")).play(2).grow(1), "the game is over"),
        (lambda: Searcher(playout=5), "Did you mean playouts"),
        (lambda: Searcher().probabilities(Position(4, 4, 4)), "Other games need a Tree"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ttt.InputError, match=message):
        call()
