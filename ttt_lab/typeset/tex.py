"""TeX formulas as Typst math.

latex2mathml parses plain runs of math well. What has a syntax of its own (environments, text, sized
brackets) it misreads without a word, so that is converted here and handed to it as a single symbol.
"""

import re
from dataclasses import dataclass, field

from ttt_core.support.errors import InputError
from ttt_lab.typeset import mathml
from ttt_lab.typeset.literals import array, string
from ttt_lab.typeset.macros import COMMAND, OPTION, Macros, argument
from ttt_lab.typeset.mathml import GLUE, NOTHING

# Other spellings of what latex2mathml knows, and what has no effect on paper.
REWRITES = (
    (r"\\(?:nonumber|notag|(?:allow|no)break|hfill|relax)(?![a-z])", " "),
    (r"\\require\s*\{.*?\}", " "),
    (r"\\(?:no)?limits(?![a-z]|\s*[_^])|\\vspace\*?\s*\{.*?\}", " "),
    (r"\\(?:newline|cr)(?![a-z])", r"\\\\"),
    (r"\\arg\s*(?:\\[,!]\s*)?\\(max|min)(?![a-z])", r"\\arg\1"),
    (r"\\arg(?![a-z])", r"\\operatorname{arg}"),
    (r"\\mathrm\{([A-Za-z])\}", r"{\\mathrm \1}"),
    (r"\\mathbbm(?![a-z])|\\mathds(?![a-z])", r"\\mathbb"),
    (r"\\not\s*=", r"\\neq "),
    (r"\\not\s*\\in(?![a-z])", r"\\notin "),
    (r"(\\left|\\[Bb]igg?l?)\s*<", r"\1\\langle "),
    (r"(\\right|\\[Bb]igg?r?)\s*>", r"\1\\rangle "),
    (r"\\verb([^A-Za-z])(.*?)\1", r"\\texttt{\2}"),
    (r"\\sqrt\s*(\d)", r"\\sqrt{\1}"),
    (r"\\bbox\s*(?:\[.*?\])?", r"\\boxed"),
    (r"(\\(?:text)?color)\s*\[RGB\]\s*\{(.*?)\}", r"\1{rgb(\2)}"),
    (r"(\\(?:text)?color)\s*\[rgb\]\s*\{(.*?),(.*?),(.*?)\}", r"\1{rgb(\2e2%,\3e2%,\4e2%)}"),
    (r"(\\hspace\*?\s*\{[-\d. ]+)px", r"\1pt"),
    (r"\\hspace\*", r"\\hspace"),
)
TEXTS = {
    "text": "{}", "textrm": "{}", "textnormal": "{}", "textup": "{}", "textmd": "{}", "mbox": "{}",
    "hbox": "{}", "textsc": "{}", "textbf": "bold({})", "textit": "italic({})",
    "emph": "italic({})", "textsf": "sans({})", "texttt": "mono({})",
}  # fmt: skip
IN_TEXT = re.compile(
    rf"(?s)\$(.+?)\$|\\\((.+?)\\\)|\\({'|'.join(TEXTS)})(?![a-z])|\\[A-Za-z]+|\\.|."
)
GAP = "#h(2em);"  # Typst's own name for it, `wide`, is taken in template.typ
BIG = {"big": 1.2, "Big": 1.8, "bigg": 2.4, "Bigg": 3.0}  # em
FENCES = {
    "matrix": "", "smallmatrix": "", "array": "", "subarray": "", "pmatrix": "()", "bmatrix": "[]",
    "Bmatrix": "{}", "vmatrix": "||", "Vmatrix": "‖‖", "cases": "{ ", "dcases": "{ ",
    "rcases": " }",
}  # fmt: skip
ALIGNED = {"align", "aligned", "split", "alignat", "alignedat", "flalign", "eqnarray"}
CENTRED = {"equation", "displaymath", "math", "gather", "gathered", "multline"}
PLAIN_TEX = {"eqalign": "aligned", "displaylines": "gathered"}  # commands for environments
PLAIN_TEX |= {name: name for name in ("matrix", "pmatrix", "bmatrix", "cases")}
SIGNS = re.compile(
    r"(?s)\\\\(?:\[[-\d. ]+[a-z]{2}\])?|\\(?:begin|end|left|right)(?![a-z])|\\.|[{}&]"
)
RULE = re.compile(r"\\h(?:dash)?line(?![a-z])")
TAG = re.compile(r"\\tag(\*?)(?![a-z])")
BY_LINE = re.compile(r"(?s)\\begin\{((?:\w*align(?:at)?|eqnarray|gather)\*?)\}(.*)\\end\{\1\}")
LABEL = re.compile(r"\\label\s*\{(.*?)\}")
# In a formula's code, this stands for an equation's number until all the equations are known.
REFERENCE_MARK = re.compile("\0(?P<command>eqref|ref) (?P<label>[^\0]*)\0")


@dataclass(frozen=True)
class Math:
    code: str  # what goes between Typst's dollar signs; empty if there were only definitions
    tag: str | None  # its author's own number for it, as Typst math too
    tags: list[str]  # the text of every tag in it
    labels: dict[str, str]  # each with the text of the tag on its line, or else with ""
    is_numbered_by_line: bool  # so that its numbers are in its code
    complaints: list[str]  # it can be shown all the same, as JupyterLab does


def convert(tex: str, macros: Macros, *, display: bool) -> Math:
    reader = _Reader(display)
    bare = re.sub(r"(\\.)|%.*", lambda found: found[1] or "", tex)
    if bare != tex:
        reader.complaints.append(r"TeX drops all that follows a %, so write \% for a percent sign")
    unescaped = re.sub(r"(?s)\\.", "", bare)
    if unescaped.count("{") != unescaped.count("}"):
        raise InputError("its braces don't match")
    source = macros.expand(bare)
    for pattern, replacement in REWRITES:
        source = re.sub(pattern, replacement, source)
    most = max(len(LABEL.findall(source)), len(TAG.findall(source)))
    is_by_line = most > 1 or (most == 1 and _has_numbered_lines(source))
    source, labels = _unlabelled(source, with_numbers=is_by_line and display)
    tags = [argument(source, found.end())[0] for found in TAG.finditer(source)]
    tag = None
    try:
        if display and not is_by_line and (found := TAG.search(source)):
            text, end = argument(source, found.end())
            tag = reader.text(text if found[1] else f"({text})")
            source = source[: found.start()] + source[end:]
        code = reader.lines(source) if source.strip() else ""
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    complaints = list(dict.fromkeys(reader.complaints))
    return Math(code, tag, tags, labels, is_by_line, complaints)


def _has_numbered_lines(tex: str) -> bool:
    """Whether it is several lines in an environment that numbers each by itself."""
    found = BY_LINE.search(tex)
    return found is not None and len(_rows(found[2])) > 1


def _unlabelled(tex: str, *, with_numbers: bool) -> tuple[str, dict[str, str]]:
    """A formula without its labels, and those. `with_numbers` tags each line that had one."""
    labels: dict[str, str] = {}
    lines = tex.split("\\\\")
    for n, line in enumerate(lines):
        found = TAG.search(line)
        tag = argument(line, found.end())[0].replace("$", "") if found else ""
        labels |= dict.fromkeys(LABEL.findall(line), tag)
        if with_numbers and not found:
            line = LABEL.sub(r"\\tag*{\\eqref{\1}}", line, count=1)
        lines[n] = LABEL.sub(" ", line)
    return "\\\\".join(lines), labels


def rough_width(tex: str) -> float:
    """In em."""
    signs = re.sub(r"[{}_^ ]", "", re.sub(r"\\[A-Za-z]+", "x", tex))
    return 0.6 * len(signs) + 0.7 * sum(map(signs.count, "=+-<>"))


@dataclass
class _Reader:
    display: bool
    complaints: list[str] = field(default_factory=list)

    def lines(self, tex: str) -> str:
        """Math that may have line breaks outside any environment."""
        rows = [" & ".join(map(self._run, row)) for row in _rows(tex)]
        return " \\ ".join(rows) or NOTHING

    def _run(self, tex: str) -> str:
        made: dict[str, str] = {}
        parts, done, at = [], 0, 0
        while found := COMMAND.search(tex, at):
            code, at = self._special(found[0][1:], tex, found.end())
            if code is not None:
                name = "\\made" + str(len(made)).translate(
                    str.maketrans("0123456789", "ABCDEFGHIJ")
                )
                made[name] = code
                parts += [tex[done : found.start()], name, " "]
                done = at
        source = "".join([*parts, tex[done:]])
        return mathml.to_typst(source, made, self.complaints, display=self.display)

    def _special(self, name: str, tex: str, at: int) -> tuple[str | None, int]:
        """The code for a command that latex2mathml must not see, and where its arguments end."""
        if name == "begin":
            return self._environment(tex, at)
        if name in TEXTS:
            text, at = argument(tex, at)
            return TEXTS[name].format(self.text(text)), at
        if name in ("eqref", "ref"):
            label, at = argument(tex, at)
            return f"\0{name} {label}\0", at
        if name in ("tag", "operatorname"):
            is_starred = tex.startswith("*", at)
            text, at = argument(tex, at + is_starred)
            if name == "tag":
                return f"{GAP}{self.text(text if is_starred else f'({text})')}", at
            word = re.sub(r"\\[,;: ]", "\u2009", re.sub(r"(?<!\\)\s", "", text))
            body = f"upright({self._run(text)})" if re.search(r"[\\_^{]", word) else string(word)
            has_limits = is_starred or word.replace("\u2009", "") in ("argmax", "argmin")
            return f"op({body}, limits: #{str(has_limits).lower()})", at
        if name in PLAIN_TEX:
            text, at = argument(tex, at)
            return self._arranged(PLAIN_TEX[name], text), at
        if name == "substack":
            text, at = argument(tex, at)
            return f"mat(delim: #none, row-gap: #0.1em, {self._grid(_rows(text))})", at
        if size := BIG.get(name.rstrip("lrm")):
            sign, at = argument(tex, at)
            kind = {"l": "opening", "r": "closing", "m": "relation"}.get(name[-1], "normal")
            bracket = f"stretch({self._run(sign)}, size: #{size}em)"
            return NOTHING if sign == "." else f'class("{kind}", {bracket})', at
        return (string(name) if name in "&#$_%" else None), at

    def text(self, text: str) -> str:
        parts: list[str] = []
        words, at = "", 0
        while found := IN_TEXT.match(text, at):
            at, sign, inner = found.end(), found[0], found[1] or found[2]
            if found[3]:
                styled, at = argument(text, at)
                code = TEXTS[found[3]].format(self.text(styled))
            elif sign in (r"\color", r"\textcolor"):
                colour, at = argument(text, at)
                styled, at = argument(text, at) if "text" in sign else (text[at:], len(text))
                code = self._run(rf"\color{{{colour}}}\text{{{styled}}}")
            elif sign in (r"\eqref", r"\ref"):
                label, at = argument(text, at)
                code = self._run(f"{sign}{{{label}}}")
            elif inner or re.fullmatch(r"\\([A-Za-z]+|[,;:!])", sign):
                code = self._run(inner or sign)
            else:
                words += "" if sign in "{}" else " " if sign == "~" or sign.isspace() else sign[-1]
                continue
            parts += [string(words), code] if words else [code]
            words = ""
        if words:
            parts.append(string(words))
        return GLUE.join(parts) or NOTHING

    def _environment(self, tex: str, at: int) -> tuple[str, int]:
        full_name, at = argument(tex, at)
        name, depth = full_name.removesuffix("*"), 1
        if name not in {*FENCES, *ALIGNED, *CENTRED}:
            raise InputError(f"the environment {name} is not supported")
        for sign in re.compile(rf"\\(begin|end)\s*\{{{re.escape(full_name)}\}}").finditer(tex, at):
            if (depth := depth + (1 if sign[1] == "begin" else -1)) == 0:
                return self._arranged(name, tex[at : sign.start()]), sign.end()
        raise InputError(rf"\end{{{full_name}}} is missing")

    def _arranged(self, name: str, body: str) -> str:
        columns = ""
        if (option := OPTION.match(body)) and option[1] in "tbclr" and name not in CENTRED:
            body = body[option.end() :]
        if name in ("array", "subarray", "alignat", "alignedat"):
            columns, at = argument(body, 0)
            body = body[at:]
        rows = _rows(body)
        if name in FENCES:
            return self._matrix(name, rows, columns)
        if name in CENTRED and len(rows) < 2:
            return self.lines(body)
        if name == "eqnarray":
            rows = [[row[0], " ".join(row[1:])] for row in rows]
        tags = [_taken_tag(row) for row in rows]
        lines = [" & ".join(self._aligned(cell, n) for n, cell in enumerate(row)) for row in rows]
        if any(tags):  # in a column of their own
            lines = [f"{line}, {self._run(tag)}" for line, tag in zip(lines, tags, strict=True)]
        side = "center" if name in CENTRED else "right"
        return f"mat(delim: #none, align: #{side}, row-gap: #0.6em, {'; '.join(lines)})"

    def _aligned(self, cell: str, column: int) -> str:
        """An empty text lets a sign at the start of a cell keep its space; pairs stand apart."""
        before = NOTHING if column % 2 else GAP if column else ""
        return f"display({before}{GLUE}{self._run(cell)})"

    def _matrix(self, name: str, rows: list[list[str]], columns: str) -> str:
        across = [n for n, row in enumerate(rows) if RULE.search(row[0])]
        rows = [[RULE.sub("", cell) for cell in row] for row in rows]
        rows = rows[:-1] if rows and not "".join(rows[-1]).strip() else rows
        if not rows:
            return NOTHING
        sides = re.sub(r"\{.*?\}|[^lcr|]", "", columns) or ("l" if "cases" in name else "c")
        down = {len(sides[:n].replace("|", "")) for n, sign in enumerate(sides) if sign == "|"}
        letters, width = sides.replace("|", "") or "c", max(map(len, rows))
        if across or down or len(set(letters)) > 1:  # Typst's own matrix can do neither well
            names = [{"l": "left", "r": "right"}.get(x, "center") for x in letters * width][:width]
            filled = (cell for row in rows for cell in [*row, *[""] * (width - len(row))])
            cells = (f"${self._run(cell)}$" for cell in filled)
            lists = (names, map(str, across), map(str, sorted(down)), cells)
            matrix = f"#ruled-array({', '.join(map(array, lists))});"
        else:
            side = {"l": "left", "r": "right"}.get(letters[0], "center")
            matrix = f"mat(delim: #none, align: #{side}, column-gap: #1em, {self._grid(rows)})"
        fences = [mathml.symbol(sign) if sign != " " else "" for sign in FENCES[name]]
        return f"lr({fences[0]} {matrix} {fences[1]})" if fences else matrix

    def _grid(self, rows: list[list[str]]) -> str:
        return "; ".join(", ".join(map(self._run, row)) for row in rows)


def _rows(tex: str) -> list[list[str]]:
    """The cells of each row, without an empty last row."""
    rows: list[list[str]] = [[]]
    depth = done = 0
    for sign in SIGNS.finditer(tex):
        depth += (sign[0] in ("{", r"\begin", r"\left")) - (sign[0] in ("}", r"\end", r"\right"))
        if depth == 0 and sign[0].startswith(("&", "\\\\")):
            rows[-1].append(tex[done : sign.start()])
            if sign[0] != "&":
                rows.append([])
            done = sign.end()
    rows[-1].append(tex[done:])
    return rows if "".join(rows[-1]).strip() else rows[:-1]


def _taken_tag(row: list[str]) -> str:
    """Remove a line's tag, which may be typed anywhere in it, and return that."""
    for n, cell in enumerate(row):
        if found := TAG.search(cell):
            before = cell[: found.start()]
            if before.count(r"\begin") == before.count(r"\end"):  # or it belongs to an inner line
                end = argument(cell, found.end())[1]
                row[n] = before + cell[end:]
                return cell[found.start() : end]
    return ""
