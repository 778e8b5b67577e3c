"""The grid from which the duel's study takes its settings for the deck "guess".

Every learner gets the same grid and the same seeds, which the study does not use.
"""

from itertools import product
from statistics import mean

from ttt_studies import hidden
from ttt_studies.hidden.notebook import GUESS_CARDS

GAMES, SEEDS = 20_000, range(1_000_000, 1_000_003)
GRID = {"learning_rate": (0.003, 0.012), "epsilon": (0.1, 0.6), "replay_size": (1000, 10_000)}
LEARNERS = {
    "Double DQN": (hidden.dqn, {}),
    "plain NFSP": (hidden.nfsp, {"recency": 0, "reservoir_size": 200_000}),
    "NFSP with recency": (hidden.nfsp, {}),
}


def main() -> None:
    game = hidden.load("guess", cards=GUESS_CARDS)
    for label, (learn, fixed) in LEARNERS.items():
        for values in product(*GRID.values()):
            changes = dict(zip(GRID, values, strict=True))
            policies = [learn(game, seed, games=GAMES, **fixed | changes) for seed in SEEDS]
            grade = mean(hidden.exploitability(game, policy) for policy in policies)
            print(f"{label}, {changes}: exploitability {grade:.3f}", flush=True)


if __name__ == "__main__":
    main()
