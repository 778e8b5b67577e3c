"""The parts of deep Q-learning. The core has the learner, and a notebook the experiment."""
