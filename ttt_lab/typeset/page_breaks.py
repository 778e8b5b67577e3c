"""The ways in which a notebook asks for a new page: by CSS, or by a command of LaTeX's."""

import re

from ttt_lab.typeset.elements import PAGE_BREAK, Content, element

PAGE_BREAK_COMMAND = re.compile(
    r"\\(?:newpage|pagebreak|clear(?:double)?page)(?![A-Za-z])(?:\{\}|\[\d\])?"
)
BREAKING = {"always", "page", "left", "right", "recto", "verso"}


def at_commands(text: str) -> Content:
    """A text, with a page break in place of each command."""
    first, *rest = PAGE_BREAK_COMMAND.split(text)
    return [first, *(part for after in rest for part in (element(PAGE_BREAK), after))]


def by_style(style: dict[str, str], side: str) -> Content:
    """The page break, if any, that an element has on this side: "before" or "after"."""
    value = style.get(f"break-{side}") or style.get(f"page-break-{side}")
    return [element(PAGE_BREAK)] if value in BREAKING else []
