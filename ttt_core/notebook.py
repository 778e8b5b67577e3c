"""The door to what notebooks call: `from ttt_core import notebook as nb`. See docs/api.md."""

from ttt_lab.notebook import *  # noqa: F403
from ttt_lab.notebook import __all__ as __all__
