"""Moving a warning that names a line of npcompat to the line that called npcompat.

It is reissued where Python is about to show it, so a call that does not warn pays nothing.
"""

import re
import sys
import warnings
from types import FrameType
from typing import Any

from npcompat._types import Call

_OURS = re.compile(r"npcompat\._")
# Lets our warnings past the filters that name a module or a line: those judge the reissued one.
_PASS = ("always", None, Warning, _OURS, 0)
_warnings: Any = warnings


def _is_ours(frame: FrameType) -> bool:
    return _OURS.match(str(frame.f_globals.get("__name__"))) is not None


def _reissuing(show: Call) -> Call:
    def show_or_reissue(warning: warnings.WarningMessage) -> None:
        __tracebackhide__ = True
        named: FrameType | None = sys._getframe(1)
        while named is not None and named.f_code.co_filename != warning.filename:
            named = named.f_back
        caller = named
        while caller is not None and _is_ours(caller):
            caller = caller.f_back
        if named is None or caller is None or caller is named:
            show(warning)
            return
        # Python has just noted that our line has warned, which would silence other callers.
        named.f_globals.get("__warningregistry__", {}).clear()
        warnings.warn_explicit(
            warning.message,
            warning.category,
            caller.f_code.co_filename,
            caller.f_lineno,
            caller.f_globals.get("__name__", "<string>"),
            caller.f_globals.setdefault("__warningregistry__", {}),
            source=warning.source,
        )

    return show_or_reissue


def _place_filter() -> None:
    filters = _warnings._get_filters() if sys.version_info >= (3, 14) else _warnings.filters
    for place, entry in enumerate(filters):
        if entry[3] is not None or entry[4]:
            if entry != _PASS:
                filters[place:] = [_PASS, *(other for other in filters[place:] if other != _PASS)]
            return


def install() -> None:
    # Python 3.14 renamed the function that is told of each change to the filters.
    name = "_filters_mutated_lock_held" if sys.version_info >= (3, 14) else "_filters_mutated"
    changed = getattr(warnings, name)

    def filters_changed() -> None:
        _place_filter()
        changed()

    _warnings._showwarnmsg = _reissuing(_warnings._showwarnmsg)
    setattr(warnings, name, filters_changed)
    _place_filter()
