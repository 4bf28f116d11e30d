"""One isolated run of a program, and the comparison of its answers with float64's.

The names are loaded on first use, as a trial's own process and `--help` need few of them.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from npcompat._trial.explaining import Departure as Departure
    from npcompat._trial.explaining import Explanation as Explanation
    from npcompat._trial.explaining import departures as departures
    from npcompat._trial.judging import Difference as Difference
    from npcompat._trial.judging import Judgement as Judgement
    from npcompat._trial.lab import Lab as Lab
    from npcompat._trial.lab import Stopped as Stopped
    from npcompat._trial.lab import interruptible as interruptible
    from npcompat._trial.records import NoVerdict as NoVerdict
    from npcompat._trial.records import Setup as Setup
    from npcompat._trial.reference import Reference as Reference
    from npcompat._trial.trial import Trial as Trial

_ENTRIES = {
    "explaining": ("Departure", "Explanation", "departures"),
    "judging": ("Difference", "Judgement"),
    "lab": ("Lab", "Stopped", "interruptible"),
    "records": ("NoVerdict", "Setup"),
    "reference": ("Reference",),
    "trial": ("Trial",),
}


def __getattr__(name: str) -> Any:
    for module, names in _ENTRIES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
