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
# Zotero writes these signs as commands, and keeps the HTML that a publisher has put into a title.
SPELLED_OUT = {
    "textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_",
    "textquotesingle": "'", "textquotedbl": '"', "textasciicircum": "^", "textbraceleft": r"\{",
    "textbraceright": r"\}", "TeX": "TeX", "LaTeX": "LaTeX", "BibTeX": "BibTeX",
}  # fmt: skip
HTML_LOOKS = re.compile(r"</?(?:i|b|em|strong|sub|sup|scp)>")
SMALL_DIGITS = {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹", "_": "₀₁₂₃₄₅₆₇₈₉"}
SCRIPT = re.compile(r"(?<!\\)([_^])(?:\{([0-9]+)\}|([0-9])(?=\$))")
BACKSLASH = "\ue000"  # stands for one while pylatexenc reads the text


def plain_text(tex: str) -> str:
    if not re.search(r"[\\{}$~`'<-]", tex):
        return tex
    tex = BARE_SIGN.sub(r"\\\g<0>", LOOKS.sub("", tex.replace("\\&amp;", "&")))
    if len(DOLLAR.findall(tex)) % 2:
        tex = DOLLAR.sub(r"\\$", tex)
    tex = SCRIPT.sub(_small_digits, COMMAND.sub(_kept_if_unknown, tex))
    text = HTML_LOOKS.sub("", _converted(tex).replace(BACKSLASH, "\\"))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _kept_if_unknown(command: re.Match[str]) -> str:
    """pylatexenc drops a command that it doesn't know. A reader should see it."""
    if command[1] in SPELLED_OUT:
        return SPELLED_OUT[command[1]]
    return command[0] if _is_known(command[1]) else f"{BACKSLASH}{command[1]} "


def _small_digits(script: re.Match[str]) -> str:
    return "".join(SMALL_DIGITS[script[1]][int(digit)] for digit in script[2] or script[3])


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
