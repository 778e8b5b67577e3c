"""The TeX in a field of a .bib file as plain text, by way of pylatexenc."""

import re
import unicodedata
from functools import cache

from pylatexenc import latex2text

# They only choose a font or a box for the text after them, which stays.
LOOKS = re.compile(
    r"\\(?:emph|text(?:it|bf|sc|tt|rm|sf|sl|up|normal|superscript|subscript)?|[mh]box|url"
    r"|ensuremath|em|it|bf|sc|tt|rm|sf|relax|protect|NoCaseChange)(?![A-Za-z])\s*"
)
# Programs export these signs unescaped, and mean them as they are.
BARE_SIGN = re.compile(r"(?<!\\)[%&#]")
DOLLAR = re.compile(r"(?<!\\)\$")
COMMAND = re.compile(r"\\([A-Za-z]+)")
BACKSLASH = "\ue000"  # stands for one while pylatexenc reads the text


def plain_text(tex: str) -> str:
    if not re.search(r"[\\{}$~`'-]", tex):
        return tex
    tex = BARE_SIGN.sub(r"\\\g<0>", LOOKS.sub("", tex.replace("\\&amp;", "&")))
    if len(DOLLAR.findall(tex)) % 2:
        tex = DOLLAR.sub(r"\\$", tex)
    text = _converted(COMMAND.sub(_kept_if_unknown, tex)).replace(BACKSLASH, "\\")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _kept_if_unknown(command: re.Match[str]) -> str:
    """pylatexenc drops a command that it doesn't know. A reader should see it."""
    if command[1] in ("TeX", "LaTeX", "BibTeX"):
        return command[1]
    return command[0] if _is_known(command[1]) else BACKSLASH + command[1]


@cache
def _is_known(name: str) -> bool:
    meaning = _converter().latex_context.get_macro_spec(name)
    return meaning is not None and bool(meaning.simplify_repl or not meaning.discard)


def _converted(tex: str) -> str:
    try:
        return str(_converter().latex_to_text(tex))
    except Exception:  # it fails in many ways on a command that lacks its argument
        return tex


@cache
def _converter() -> latex2text.LatexNodes2Text:
    return latex2text.LatexNodes2Text(strict_latex_spaces=True)
