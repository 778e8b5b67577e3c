"""Python values as Typst literals. All prose goes this way, so no character in it is markup."""

import re
from collections.abc import Iterable


def string(text: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f]', lambda match: f"\\u{{{ord(match[0]):x}}}", text)
    return f'"{escaped}"'


def array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def joined(items: Iterable[str]) -> str:
    """Pieces of content, one after the other."""
    pieces = [item for item in items if item]
    return pieces[0] if len(pieces) == 1 else f"({' + '.join(['[]', *pieces])})"
