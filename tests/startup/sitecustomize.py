"""Python runs this first in each process that a test starts. It makes them start and end sooner."""

import atexit
import gc
import sys

# Our libraries import these only if they are installed, and nothing of ours has a use for them.
OPTIONAL = ("coverage", "debugpy", "rfc3987_syntax", "scipy")

for name in OPTIONAL:
    sys.modules.setdefault(name, None)  # so that importing it fails, as if it were not installed

gc.set_threshold(100_000)  # imports make many objects and little garbage

# Skip the collector's last passes, except in a kernel: there they close the files that cells left.
if "ipykernel_launcher" not in sys.orig_argv:
    atexit.register(gc.freeze)
