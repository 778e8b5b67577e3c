"""How many workers to share a job among."""

from joblib.parallel import get_active_backend


def cores() -> int:
    """For joblib: all of them, unless the caller has set `joblib.parallel_config(n_jobs=...)`."""
    return int(get_active_backend()[1] or -1)
