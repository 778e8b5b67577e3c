"""TeX's own definitions, which hold from their cell to the end, as they do in JupyterLab."""

import re
from dataclasses import dataclass, field

from ttt_core.support.errors import InputError

COMMAND = re.compile(r"(?s)\\(?:[A-Za-z]+|.)")
TOKEN = re.compile(r"(?s)\s*(\\(?:[A-Za-z]+|.)|\S)")
OPTION = re.compile(r"\s*\[([^\]]*)\]")
PARAMETERS = re.compile(r"(?:\s*#\d)*")
DEFINING = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\gdef", r"\let"}
OPERATOR = r"\DeclareMathOperator"
FROZEN = "\0"  # after a backslash, it hides a command from the macros
MOST_STEPS, LONGEST = 2_000, 100_000


@dataclass(frozen=True)
class Macro:
    body: str
    arguments: int = 0
    default: str | None = None  # of the first argument, if that is optional


@dataclass
class Macros:
    known: dict[str, Macro] = field(default_factory=dict)

    def expand(self, tex: str) -> str:
        """Take in a formula's definitions, and return the rest with each macro written out."""
        at, steps = 0, 0
        while found := COMMAND.search(tex, at):
            if found[0] in DEFINING or found[0] == OPERATOR:
                text, end = "", self._define(found[0], tex, found.end())
            elif found[0] in self.known:
                text, end = _applied(self.known[found[0]], tex, found.end())
            else:
                at = found.end()
                continue
            at, steps = found.start(), steps + 1
            tex = f"{tex[:at]}{text}{tex[end:]}"
            if steps > MOST_STEPS or len(tex) > LONGEST:
                raise InputError(f"the macro {found[0]} expands without end")
        return tex.replace(FROZEN, "")

    def _define(self, how: str, tex: str, at: int) -> int:
        star = "*" if tex.startswith("*", at) else ""
        name, at = argument(tex, at + len(star))
        arguments, default = 0, None
        if how == r"\let":
            at += len(tex[at:]) - len(tex[at:].lstrip(" ="))
        elif how.endswith("def") and (parameters := PARAMETERS.match(tex, at)):
            arguments, at = parameters[0].count("#"), parameters.end()
        elif (number := OPTION.match(tex, at)) and re.fullmatch(r"\s*[0-9]\s*", number[1]):
            arguments, at = int(number[1]), number.end()
            if option := OPTION.match(tex, at):
                default, at = option[1], option.end()
        body, at = argument(tex, at)
        body = rf"\operatorname{star}{{{body}}}" if how == OPERATOR else body
        macro = Macro(body, arguments, default)
        if how == r"\let":  # today's meaning, whatever that command is made to mean later
            macro = self.known.get(body) or Macro(body.replace("\\", f"\\{FROZEN}") + " ")
        self.known[name.strip()] = macro
        return at


def argument(tex: str, at: int) -> tuple[str, int]:
    """The next token, or what the next braces hold, and where that ends."""
    if not (first := TOKEN.match(tex, at)):
        raise InputError("a command lacks an argument")
    if first[1] != "{":
        return first[1], first.end()
    depth = 1
    for token in TOKEN.finditer(tex, first.end()):
        if (depth := depth + (token[1] == "{") - (token[1] == "}")) == 0:
            return tex[first.end() : token.start(1)], token.end()
    raise InputError("its braces don't match")


def _applied(macro: Macro, tex: str, at: int) -> tuple[str, int]:
    given = []
    if macro.default is not None:
        option = OPTION.match(tex, at)
        given, at = ([option[1]], option.end()) if option else ([macro.default], at)
    while len(given) < macro.arguments:
        text, at = argument(tex, at)
        given.append(text)
    values = {f"#{n}": text for n, text in enumerate(given, 1)}
    parts = [values.get(part, part) for part in re.split(r"(#\d)", macro.body)]
    # A space keeps a command's name from running into the letters after it.
    return "".join(re.sub(r"(\\[A-Za-z]+)$", r"\1 ", part) for part in parts), at
