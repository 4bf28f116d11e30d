"""`Generator`, `RandomState` and `default_rng`, whose draws follow the policy at each call."""

import functools
import sys
from types import MethodType
from typing import Any

import numpy.random

from npcompat._policy import current
from npcompat._stand_in import StandIn
from npcompat._types import Call, Rule
from npcompat._wrap.callers import calling_package, is_written_for_numpy
from npcompat._wrap.function import Function, Referable
from npcompat._wrap.table import DISTRIBUTIONS

_MODULE = "npcompat.random"


class _Draw(Function):
    """A method of one generator."""

    __slots__ = ("__self__", "_maker")

    def __init__(self, method: Function, generator: Any) -> None:
        self.on, self.off = MethodType(method.on, generator), MethodType(method.off, generator)
        self.original, self.__self__ = self.on, generator
        self._maker = vars(generator).get("_maker", "")
        vars(self).update(vars(method), __wrapped__=self.on)

    # SciPy and scikit-learn take a generator as an argument, and count on float64 from it.
    @property
    def __call__(self) -> Call:
        if current().allow or is_written_for_numpy(sys._getframe().f_back, self._maker):
            return self.on
        return self.off

    def __reduce__(self) -> Any:
        return getattr, (self.__self__, self.__name__)


class _Method:
    """Builds a method's wrapper when it is first used, and leaves it on the generator."""

    def __init__(self, owner: type, name: str, rule: Rule) -> None:
        self._owner, self._name, self._rule = owner, name, rule

    @functools.cached_property
    def _function(self) -> Function:
        original: Call = getattr(self._owner.__base__, self._name)
        name = f"{self._owner.__name__}.{self._name}"
        return Function(original, original, self._rule(original), _MODULE, name)

    def __get__(self, generator: Any, owner: type | None = None) -> Any:
        if generator is None:
            return self._function
        draw = _Draw(self._function, generator)
        # A subclass may get here through super(), and its own method must stay in front.
        if type(generator) is self._owner:
            vars(generator)[self._name] = draw
        return draw


def _follows_policy(owner: Any) -> Any:
    def __init__(self: Any, /, *args: Any, **kwargs: Any) -> None:
        super(owner, self).__init__(*args, **kwargs)
        # Its maker uses npcompat, even if it imports it only inside a function.
        self._maker = calling_package()

    owner.__init__ = __init__
    for name, rule in DISTRIBUTIONS.items():
        if rule is not None and hasattr(owner, name):
            setattr(owner, name, _Method(owner, name, rule))
    return owner


@_follows_policy
class Generator(numpy.random.Generator, metaclass=StandIn, stands_in=True):
    __module__ = _MODULE

    def __reduce__(self) -> Any:
        return Generator, (self.bit_generator,)


@_follows_policy
class RandomState(numpy.random.RandomState, metaclass=StandIn, stands_in=True):
    __module__ = _MODULE

    def __reduce__(self) -> Any:
        return RandomState, *super().__reduce__()[1:]


@functools.wraps(numpy.random.default_rng)
def _default_rng(*args: Any, **kwargs: Any) -> numpy.random.Generator:
    made = numpy.random.default_rng(*args, **kwargs)
    was_given = any(made is argument for argument in (*args, *kwargs.values()))
    # NumPy hands a generator back as it is. Off, one of NumPy's own would draw doubles.
    if was_given and (current().allow or type(made) is not numpy.random.Generator):
        return made
    return Generator(made.bit_generator)  # type: ignore[no-any-return,unused-ignore]


default_rng = Referable(
    numpy.random.default_rng, _default_rng, _default_rng, _MODULE, "default_rng"
)
