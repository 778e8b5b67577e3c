"""A miniature Geister, and CFR on its belief states. See docs/geister.md.

Read rules.py, graph.py and beliefs.py first; then sampling.py and solver.py. The judges are
sweep.py and bounds.py, which training cannot import.

- The rounded belief is carried on, and not the exact one. That makes a policy a finite machine,
  which can be saved whole and bounded at any length. The price is that hints within a level go
  unnoticed, which is what the fine `secrecy` is for.
- A level is a Beta distribution, which is the Dirichlet distribution of one bit. The beliefs are
  fitted after each of the 200 rounds but the last 30, and the average weighs round t with t².
- Nothing is dealt in training. A node carries a weight for each secret, so a capture's luck is
  averaged and not sampled.
- A key has no ply in it. Keys of their own for the last moves gain nothing at 12 plies, and do harm
  at 40, where few games get that far.
- The rules are written twice, on real squares and as a graph up to mirror images. The tests hold
  each against the other.
"""
