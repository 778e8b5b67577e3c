"""All that presents. Nothing here is needed to train an agent or to grade a function."""
