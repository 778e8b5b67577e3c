"""One position of any game, drawn in four ways: as text, as SVG, by Matplotlib and as buttons."""
