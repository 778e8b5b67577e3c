"""The rules, every position as arrays, the solver and the exact judge."""
