"""`profile`: what the probes find out about a learner. They take a second or two, so it is kept."""

from pathlib import Path

from ttt_core.learning.learner_source import version_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import with_sources
from ttt_core.support.version import source_hash
from ttt_lab import check, result_cache
from ttt_lab.method.traits import Profile

PROBES_VERSION = source_hash(Path(__file__).parent, Path(check.__file__).parent)


def profile(settings: AnySettings) -> Profile:
    settings = with_sources(settings)
    text = version_of(settings.learner)  # a finding may quote a line
    name = result_cache.key_for(f"profile {PROBES_VERSION} {text}", settings)
    if arrays := result_cache.load(name):
        fields = {key: array.tolist() for key, array in arrays.items()}
        return Profile(frozenset(fields.pop("traits")), **fields)

    from ttt_lab.method.probes import probed  # it loads Numba, which a rebuild does without

    found = probed(settings)
    result_cache.save(name, vars(found) | {"traits": sorted(found.traits)})
    return found
