"""Other frameworks' dtypes as the `dtype=` of the creation functions.

A Python function in front of NumPy's would take the blame for its warnings. NumPy's own
dispatcher does not: it asks `overriders` about the arguments, and then makes the call from C.
Even that is put in front only once a framework is in use.
"""

import functools
from typing import Any

import numpy

from npcompat._frameworks import FIRST_USE
from npcompat._rules.creation import USUAL_DTYPES, dtype_for_numpy
from npcompat._rules.parameters import Parameter
from npcompat._types import Arguments, Call, Keywords
from npcompat._wrap.function import Function

_KEYWORD_ONLY = 64
_BY_POSITION = {
    1: """array asanyarray asarray asarray_chkfinite ascontiguousarray asfortranarray asmatrix
        astype empty empty_like frombuffer fromfile fromiter fromstring genfromtxt identity indices
        loadtxt masked_all ones ones_like require zeros zeros_like""",
    2: "full full_like",
    3: "arange eye tri",
    4: "geomspace",
    5: "linspace logspace",
    _KEYWORD_ONLY: "concatenate fftfreq fromfunction hstack rfftfreq stack vstack",
}
#: The creation functions of every module, by name, and the position of their `dtype`.
POSITIONS = {name: position for position, names in _BY_POSITION.items() for name in names.split()}
#: When off, the rules of these look at `dtype` anyway, and convert it at no cost to other calls.
_CONVERTED_BY_RULE = """array asanyarray asarray ascontiguousarray empty empty_like eye full
    full_like identity ones ones_like zeros zeros_like""".split()  # noqa: SIM905

_Dispatcher: Any = type(numpy.zeros_like)


def take_foreign_dtypes(function: Function) -> None:
    """Let a creation function take any framework's dtype, under both policies."""
    name = function.__qualname__
    dtype = Parameter("dtype", POSITIONS[name])

    def extend() -> None:
        on, off = function.on, function.off
        function.on = _converting(on, dtype, name)
        if name not in _CONVERTED_BY_RULE:
            function.off = function.on if off is on else _converting(off, dtype, name)

    FIRST_USE.then(extend)


class _Conversion:
    """Overrides one call, to make it with NumPy's dtype in place of a framework's."""

    def __init__(self, function: Call, parameter: Parameter, dtype: object) -> None:
        self._function, self._parameter, self._dtype = function, parameter, dtype

    def __array_function__(self, _: Call, types: object, args: Arguments, kwargs: Keywords) -> Any:
        args = self._parameter.put(args, kwargs, self._dtype)
        return self._function(*args, **kwargs)


def _converting(function: Call, parameter: Parameter, name: str) -> Call:
    position = parameter.position

    def overriders(*args: Any, dtype: Any = None, **others: Any) -> tuple[_Conversion, ...]:
        if len(args) > position:
            dtype = args[position]
        if dtype is None or id(dtype) in USUAL_DTYPES or (own := dtype_for_numpy(dtype)) is dtype:
            return ()
        return (_Conversion(function, parameter, own),)

    named: Any = function
    if not hasattr(function, "__qualname__"):  # The dispatcher needs one; older numpy.ma has none.
        named = functools.partial(function)
        named.__qualname__ = name
    dispatcher: Call = _Dispatcher(overriders, named)
    return functools.update_wrapper(dispatcher, function, updated=())
