"""Import a package's public names on first use, so that a quick command doesn't load Numba."""

import sys
from collections.abc import Callable, Mapping
from pkgutil import resolve_name


def lazy_imports(
    package: str, names: Mapping[str, str]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`. `names` maps each to "module:name"."""

    def get_attribute(name: str) -> object:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = resolve_name(names[name])
        setattr(sys.modules[package], name, value)
        return value

    return get_attribute, lambda: list(names)
