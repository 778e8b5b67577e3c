"""The figures of the search study."""
