"""What the notebooks measure searchers with. The experiments themselves are in their cells."""
