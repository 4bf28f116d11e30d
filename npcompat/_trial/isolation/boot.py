"""The source with which other processes load this package without importing npcompat."""

import os

_LOAD = f"""\
import sys
package = sys.modules["_npcompat_isolation"] = type(sys)("_npcompat_isolation")
package.__path__ = [{os.path.dirname(os.path.abspath(__file__))!a}]
"""


def janitor_source(session: str) -> str:
    return f"{_LOAD}from _npcompat_isolation.janitor import main\nmain({session!a})\n"


def sitecustomize_source(folder: str, roots: list[str]) -> str:
    """Return a `sitecustomize` that installs the guard, and then runs the one that it hides."""
    return f"""{_LOAD}\
import os
try:
    from _npcompat_isolation.guard import Guard
    Guard({folder!a}, {roots!a}).install()
except Exception:
    if sys.version_info >= (3, 11):  # an older Python was started like any other command
        sys.excepthook(*sys.exc_info())
        os._exit(1)
for stream in filter(None, (sys.stdout, sys.stderr)):  # so that workers' lines stay whole
    stream.reconfigure(line_buffering=True, write_through=False)
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
"""
