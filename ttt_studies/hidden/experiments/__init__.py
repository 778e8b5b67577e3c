"""The experiments of the two notebooks. Each result has its table, its figure and its verdict."""
