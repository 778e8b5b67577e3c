"""A position as SVG."""

from ttt_core.game.board import Board


def board_svg(board: Board) -> str:
    """How a notebook shows the board. It has its own background, for dark themes."""
    shapes = ['<rect width="96" height="96" rx="6" fill="white"/>']
    shapes += ['<path d="M33 3v90M63 3v90M3 33h90M3 63h90" stroke="#999" stroke-width="1"/>']
    for square, mark in enumerate(board.cells):
        x, y = 18 + 30 * (square % 3), 18 + 30 * (square // 3)
        if mark == "X":
            shapes.append(f'<path d="M{x - 8} {y - 8}l16 16m0-16l-16 16" stroke="#0072b2"/>')
        elif mark == "O":
            shapes.append(f'<circle cx="{x}" cy="{y}" r="9" stroke="#d55e00"/>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="0 0 96 96" '
        f'fill="none" stroke-width="3" stroke-linecap="round">{"".join(shapes)}</svg>'
    )
