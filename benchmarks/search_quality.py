"""How well UCT and MMTO play: `python benchmarks/search_quality.py [FIRST_SEED [SEEDS]]`."""

import sys

from ttt_core import Board
from ttt_core.game.board import tic_tac_toe
from ttt_core.game.solver import optimal_moves
from ttt_core.game.squares import boards, by_square
from ttt_studies.search import Tree, best_move
from ttt_studies.search import notebook as study
from ttt_studies.search.settings import SearchStudy


def main(first: int = 50_000, count: int = 20) -> None:
    seeds = range(first, first + count)
    cases = [
        (board, good)
        for board, good in zip(boards(), by_square(optimal_moves(tic_tac_toe())), strict=True)
        if good.any()
    ]
    print(f"Seeds {first} to {first + count - 1}")
    for playouts in (1_000, 10_000):
        wrong = [sum(not good[best_move(b, playouts, seed)] for b, good in cases) for seed in seeds]
        print(
            f"{playouts:,} playouts: {sum(wrong)} blunders in {count} × {len(cases):,} positions;"
        )
        print(f"  the worst seed has {max(wrong)}")
    ends = [Tree(Board(), seed=seed).grow(10_000).line()[-1].position for seed in seeds]
    print(f"Most travelled lines that are draws: {sum(b.is_over and not b.winner for b in ends)}")
    learned = [study.learn_weights(SearchStudy(), seed) for seed in seeds]
    for name in ("MMTO", "plain", "fitted"):
        rates = []
        for weights, _, held_out in learned:
            ratings = held_out.ratings(study.alpha_beta_player(weights[name], depth=2))
            rates.append(held_out.blunder_rate(ratings))
        print(f"{name} weights: {sum(rates) / count:.1f} held-out blunders in 10,000 positions")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
