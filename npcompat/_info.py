"""The text of `npcompat info`."""

import platform
from importlib import metadata

import numpy

from npcompat._interop import frameworks
from npcompat._interop.tables import SUPPORTED
from npcompat._policy import current

_MISSING = "not installed"


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return _MISSING


def report() -> str:
    """Return the versions, the policy and its origin, and the frameworks, importing none."""
    policy, installed = current(), frameworks()
    sections = {
        "Versions": {
            "npcompat": _version("npcompat"),
            "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
            "numpy": numpy.__version__,
            **{name: _version(name) for name in ("array-api-compat", "ml_dtypes", "scipy")},
        },
        "Policy": {"float64": "on" if policy.allow else "off", "set by": policy.origin},
        "Frameworks": {each.name: installed.get(each.name, _MISSING) for each in SUPPORTED},
    }
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<18}{value}" for name, value in rows.items())])
        for title, rows in sections.items()
    )
