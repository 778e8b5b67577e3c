"""What a text's language means for its setting: the direction, and whether we can hyphenate it."""

import re
import unicodedata

# Frequent in English, and rare in other languages.
ENGLISH_WORDS = {
    "the", "and", "that", "this", "these", "with", "without", "which", "from", "it", "its", "you",
    "your", "our", "they", "their", "each", "than", "then", "when", "what", "how", "have", "not",
}  # fmt: skip
LEAST_SHARE = 0.05  # of a text's words; in English prose they make up about 0.15
# Unicode's marks around a phrase that has a direction of its own.
ISOLATES, END_OF_ISOLATE = {"ltr": "\u2066", "rtl": "\u2067"}, "\u2069"


def is_english(text: str) -> bool:
    """In doubt it isn't, which only costs its hyphens. A text of less than a line needs none."""
    if len(text) < 50:
        return False
    words = re.findall(r"[^\W\d_]+", text.lower())
    return sum(word in ENGLISH_WORDS for word in words) > LEAST_SHARE * len(words)


def is_right_to_left(text: str) -> bool:
    """By its first letter, as a browser decides for dir="auto"."""
    kinds = (unicodedata.bidirectional(character) for character in text)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"
