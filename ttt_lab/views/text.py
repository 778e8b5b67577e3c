"""A position as text, for a terminal."""

from ttt_lab.views.scene import Scene

WIDEST = 78  # letters in a line


def scene_text(scene: Scene) -> str:
    """An empty cell that can be played shows its number. For other moves, a key stands beside it.

    Brackets mark the last move, and stars a line that has ended the game.
    """
    appearance = scene.appearance
    if not appearance.width:
        return "\n".join(f"  {printable(line)}" for line in scene.cells[0].splitlines())
    clicked = {cell for move in scene.moves for cell in appearance.clicks(move)}
    has_room = all(appearance.shape(scene.cells[cell]) == "empty" for cell in clicked)
    if has_room and not any(text.isdecimal() for text in scene.cells):
        texts = [str(n) if n in clicked else text for n, text in enumerate(scene.cells)]
        return "\n".join(_grid(scene, texts, is_marked=True))
    board = _grid(scene, list(scene.cells), is_marked=True)
    if not clicked:
        return "\n".join(board)
    numbers = [str(n) if n in clicked else "" for n in range(len(scene.cells))]
    key, width = _grid(scene, numbers, is_marked=False), max(map(len, board))
    if width + 4 + max(map(len, key)) > WIDEST:
        return "\n".join([*board, "", *key])
    pairs = zip(board, key, strict=True)
    return "\n".join(f"{left.ljust(width + 4)}{right}".rstrip() for left, right in pairs)


def printable(text: str) -> str:
    """Rules may come from a stranger's file, and a control code would be obeyed by the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _grid(scene: Scene, texts: list[str], is_marked: bool) -> list[str]:
    widest, cells = max(1, *map(len, texts)), []
    for cell, text in enumerate(texts):
        left, right = "  "
        if is_marked and scene.is_winning(cell):
            left, right = "**"
        elif is_marked and cell in scene.last:
            left, right = "[]"
        cells.append(f"{left}{printable(text).rjust(widest)}{right}")
    width, has_lines = scene.appearance.width, scene.appearance.grid
    lines = []
    for start in range(0, len(cells), width):
        if start and has_lines:
            lines.append("  " + "+".join(["-" * (widest + 2)] * width))
        lines.append("  " + ("|" if has_lines else "").join(cells[start : start + width]))
    return lines
