"""Finding the formulas in a text. As in JupyterLab, they are lifted out before Markdown is read."""

import re
from dataclasses import dataclass, field

# Markdown has to see punctuation where a formula was, or it would read the * beside it otherwise.
OPEN, CLOSE = "\u2e20", "\u2e21"
STAND_IN = re.compile(f"{OPEN}(\\d+){CLOSE}")
OPENER = (
    rf"(?P<literal>\\\\?\$|{OPEN})|(?P<opener>\$\$?|\\\\?[(\[]|\\begin\{{[A-Za-z]+\*?\}})|\\\\"
    r"|(?P<reference>\\(?:eq)?ref\{[^{}\n]+\})"
)
IN_HTML = re.compile(OPENER)
# No formula starts in code, in a comment or in an address.
IN_MARKDOWN = re.compile(
    r"(?ms)^[ \t>]*(?:[-*+] +|\d+\. +)?(?P<fence>```+(?=[^`\n]*$)|~~~+).*?"
    r"(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|\\`|(?P<ticks>`++)(?:[^\n]|\n(?![ \t]*\n)){1,5000}?(?<!`)(?P=ticks)(?!`)|`+"
    r"|<!--.*?-->|<(?P<tag>code|pre|script|style)\b.*?</(?P=tag)>"
    r"""|\b(?:src|href)=(?:"[^"]*"|'[^']*')|\]\([^\s()]*\)|https?://[^\s<>]+|""" + OPENER
)
CLOSER = re.compile(r"(?s)\\\\?[)\]]|\\(?:begin|end)\{[A-Za-z]+\*?\}|\\.|\$|[{}]|\n[ \t>]*\n")
LOOKS_LIKE_TEX = re.compile(r"[\\=^_]")
WORD = re.compile(r"[a-z]{3}|\b(?:or|in|to|of|is)\b")
LONGEST_FORMULA = 20_000  # characters


@dataclass(frozen=True)
class Formula:
    typed: str
    tex: str | None  # none for a character that was only kept from being read as a sign
    display: bool = False


@dataclass
class Lifted:
    """The formulas of one text, and of any other that is lifted into it."""

    found: list[Formula] = field(default_factory=list)

    def lift(self, text: str, *, markdown: bool) -> str:
        """The text with a stand-in for each formula."""
        pattern, parts, done, at = IN_MARKDOWN if markdown else IN_HTML, [], 0, 0
        while start := pattern.search(text, at):
            at, formula = start.end(), None
            if start["literal"]:
                formula = Formula(start[0], None)
            elif start["reference"]:  # JupyterLab, too, needs no dollar signs around one
                formula = Formula(start[0], start[0])
            elif start["opener"]:
                formula = _formula(text, start.start(), start[0])
            if formula:
                parts += [text[done : start.start()], f"{OPEN}{len(self.found)}{CLOSE}"]
                self.found.append(formula)
                done = at = start.start() + len(formula.typed)
        return "".join([*parts, text[done:]])

    def split(self, text: str) -> list[str | Formula]:
        parts = enumerate(STAND_IN.split(text))
        return [self._at(int(part)) if n % 2 else part for n, part in parts if part]

    def as_typed(self, text: str) -> str:
        return "".join(x if isinstance(x, str) else x.typed for x in self.split(text))

    def _at(self, n: int) -> str | Formula:
        return self.found[n] if n < len(self.found) else f"{OPEN}{n}{CLOSE}"


def _formula(text: str, start: int, opener: str) -> Formula | None:
    begins = start + len(opener)
    before = text[text.rfind("\n", 0, start) + 1 : start]
    is_environment = opener.startswith(r"\begin")
    may_have_gaps = is_environment or (opener == "$$" and not before.strip("> \t"))
    if (span := _closer(text, begins, opener, may_have_gaps)) is None:
        return None
    typed, tex = text[start : span[1]], text[begins : span[0]]
    if opener == "$" and _is_price(tex, text[span[1] : span[1] + 1]):
        return None
    # With one backslash, brackets may only be escaped text, unless there is TeX between them.
    if opener in (r"\(", r"\[") and not LOOKS_LIKE_TEX.search(tex):
        return None
    tex = typed if is_environment else tex
    if before.lstrip().startswith(">"):
        tex = re.sub(r"\n[ \t]*(> ?)+", "\n", tex)
    return Formula(typed, tex, display=opener[-1] != "(" and opener != "$")


def _closer(text: str, at: int, opener: str, may_have_gaps: bool) -> tuple[int, int] | None:
    """Where the formula's closing sign is: the first outside braces, or else the first of all."""
    closer = opener.translate(str.maketrans("([", ")]")).replace("begin", "end")
    depth, inner, unbalanced = 0, 0, None
    for sign in CLOSER.finditer(text, at, at + LONGEST_FORMULA):
        if text.startswith(closer, sign.start()) and inner == 0:
            span = sign.start(), sign.start() + len(closer)
            if depth == 0:
                return span
            unbalanced = unbalanced or span
        elif sign[0][0] == "\n" and (unbalanced or not may_have_gaps):
            break
        elif sign[0] in (opener, closer) and opener.startswith(r"\begin"):
            inner += 1 if sign[0] == opener else -1
        depth = max(0, depth + (sign[0] == "{") - (sign[0] == "}"))
    return unbalanced


def _is_price(between: str, after: str) -> bool:
    """Whether the first dollar sign opens nothing, as in "$5 or $6" and "in $, it is $6"."""
    if LOOKS_LIKE_TEX.search(between) or "+" in between:
        return False
    if after.isdigit():
        return between[-1:].isspace() or bool(re.fullmatch(r"(?s)\d.*[-–/]", between))
    is_amount = between[:1].isdigit() and between[-1].isspace()
    return is_amount and (after.isalpha() or after == "\\" or bool(WORD.search(between)))
