"""The [training] table that the lab offers, with the comments of the one that it would replace."""

import re

from ttt_core.learning.settings import Settings
from ttt_lab.settings_file import to_toml

LEARNER_HINT = (
    '# learner = "learner.py:QLearner"   # without the first #, your own class is the agent'
)
_UP_TO_A_COMMENT = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^#"'])*""")


def training_table(settings: Settings, present: str) -> str:
    """Every value comes from the settings. `present`, the file's text, gives order and comments."""
    new_lines = {_key(line): line for line in to_toml(settings).splitlines()}
    lines = []
    for old in _old_lines(present):
        code = _code(old)
        if not code.strip():
            lines.append(old)
        elif _key(code) in new_lines:
            new, comment = new_lines.pop(_key(code)), old[len(code) :]
            lines.append(f"{new.ljust(len(code) - 1)} {comment}".rstrip())
    if not settings.learner and not any(re.match(r"\s*#\s*learner\b", line) for line in lines):
        lines.insert(1, LEARNER_HINT)
    return "\n".join([*lines, *new_lines.values(), ""])


def _old_lines(text: str) -> list[str]:
    """From the heading of [training] to the next one."""
    table = re.search(r"(?ms)^[ \t]*\[training\].*?(?=^[ \t]*\[|\Z)", text)
    return table[0].strip().splitlines() if table else ["[training]"]


def _code(line: str) -> str:
    found = _UP_TO_A_COMMENT.match(line)
    code = found[0] if found else ""
    return code if line[len(code) :].startswith("#") else line


def _key(line: str) -> str:
    return line.partition("=")[0].strip()
