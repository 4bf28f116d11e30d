"""`instrument`: instrumentation of named packages, from code."""

import sys
from collections.abc import Iterable

from npcompat._instrument.keeping import check_kept, check_spelling
from npcompat._instrument.loading import HOOKS
from npcompat._instrument.options import NEVER_INSTRUMENTED, Options
from npcompat._instrument.runtime.namespaces import is_instrumented_module
from npcompat._instrument.workers import activate


class Instrumentation:
    """An import hook that is in force until `undo` is called or its `with` block ends."""

    def __init__(self, options: Options) -> None:
        check_names(options.packages)
        check_spelling(options.keep)
        _check_not_imported(options)
        self._options = options
        activate(options)

    def undo(self) -> None:
        """Stop instrumenting new imports. Modules that were imported stay instrumented."""
        HOOKS.remove(self._options)

    def __enter__(self) -> "Instrumentation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()

    def __repr__(self) -> str:
        return f"<instrumentation of {', '.join(self._options.packages + self._options.keep)}>"


def check_names(packages: Iterable[str]) -> None:
    for name in packages:
        if not isinstance(name, str):
            raise TypeError(f"a package to instrument is given by its name, not as {name!r}")
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(f"{name!r} is not the name of a package or module")
        if name.partition(".")[0] in NEVER_INSTRUMENTED:
            raise ValueError(f"{name} cannot be instrumented: npcompat runs on it")


def _check_not_imported(options: Options) -> None:
    too_late = [
        name
        for name, module in list(sys.modules.items())
        if (options.names(name) or options.keeps(name))
        and str(getattr(module, "__file__", None)).endswith(".py")
        and (options.keeps(name) or not is_instrumented_module(module))
    ]
    if too_late:
        raise RuntimeError(
            f"{min(too_late)} is already imported, so it cannot be instrumented: "
            "call instrument() before its first import"
        )


def instrument(*packages: str, keep_float64: Iterable[str] = ()) -> Instrumentation:
    """Make operators and array methods in the named packages follow the float64 policy.

    In those packages `numpy` also means npcompat. The policy itself is not changed.

    Parameters
    ----------
    *packages : str
        Names of packages or modules that have not been imported yet. Submodules are included.
    keep_float64 : iterable of str, optional
        Modules, or functions as ``"module:function"``, that compute in double as if they had the
        mark ``# npcompat: float64``.

    Returns
    -------
    Instrumentation
        Its `undo()` removes the import hook. It is also a context manager.

    Raises
    ------
    RuntimeError
        If one of the packages is already imported without instrumentation.
    ValueError
        If a name in `keep_float64` matches nothing.

    Examples
    --------
    >>> import npcompat as np
    >>> hook = np.instrument("my_solver")  # then: import my_solver
    >>> hook.undo()
    """
    keep = (keep_float64,) if isinstance(keep_float64, str) else tuple(keep_float64)
    if not packages and not keep:
        raise TypeError("instrument() needs the name of at least one package")
    check_kept(keep)
    return Instrumentation(Options(packages, keep=keep))
