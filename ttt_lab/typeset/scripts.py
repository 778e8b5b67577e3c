"""How small the smallest script of a formula is, so that shrinking it can stop in time."""

import re

DISPLAY, TEXT, SCRIPT, SCRIPT_OF_SCRIPT = range(4)  # TeX's four styles, which Typst has too
SCALES = (1, 1, 0.7, 0.5)
# In our code, every bracket or comma outside a string belongs to a call.
TOKEN = re.compile(r'"[^"]*"|(?P<function>[a-z-]*)\(|[),]')


def smallest_scale(code: str, *, display: bool) -> float:
    """As a share of the size of the formula's type. `code` is Typst math, as `tex` makes it."""
    style = deepest = DISPLAY if display else TEXT
    calls: list[tuple[str, int]] = []  # each open one, with the style around it
    for token in TOKEN.finditer(code):
        if token["function"] is not None:
            calls.append((token["function"], style))
            style = _style_in(*calls[-1], is_first_argument=True)
        elif token[0] == "," and calls:
            style = _style_in(*calls[-1], is_first_argument=False)
        elif token[0] == ")" and calls:
            style = calls.pop()[1]
        deepest = max(deepest, style)
    return SCALES[deepest]


def _style_in(function: str, around: int, *, is_first_argument: bool) -> int:
    smaller = min(around + 1, SCRIPT_OF_SCRIPT)
    if function in ("frac", "mat", "vec"):
        return smaller
    if function == "attach" and not is_first_argument:
        return max(smaller, SCRIPT)
    if function == "root" and is_first_argument:
        return SCRIPT_OF_SCRIPT
    if function in ("inline", "ruled-array"):
        return max(around, TEXT)
    if function == "display" and around <= TEXT:
        return DISPLAY
    return around
