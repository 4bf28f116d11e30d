"""The float64 flag: its process-wide value, its scopes and its environment variable."""

import contextlib
import functools
import inspect
import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextvars import ContextVar
from types import coroutine
from typing import Any, Generic, ParamSpec, SupportsInt, TypeVar, cast

import numpy

ENVIRONMENT_VARIABLE = "NPCOMPAT_ALLOW_FLOAT64"
_SPELLINGS = {
    **dict.fromkeys(["1", "true", "yes", "on"], True),
    **dict.fromkeys(["0", "false", "no", "off"], False),
}

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


class Policy:
    """The flag as one scope sees it. Only the process-wide instance is ever changed."""

    __slots__ = ("allow", "origin", "outer")

    def __init__(self, allow: bool, origin: str, outer: "Policy | None" = None) -> None:
        self.allow = allow
        self.origin = origin
        self.outer = outer


def _initial_policy() -> Policy:
    text = os.environ.get(ENVIRONMENT_VARIABLE, "").strip()
    if not text:
        return Policy(True, "the default")
    if text.lower() not in _SPELLINGS:
        raise ValueError(
            f"{ENVIRONMENT_VARIABLE} must be 1/0, true/false, yes/no or on/off, not {text!r}"
        )
    return Policy(_SPELLINGS[text.lower()], ENVIRONMENT_VARIABLE)


PROCESS = _initial_policy()
_scope = ContextVar("npcompat.policy", default=PROCESS)

# Hot paths read `current().allow`, which costs no Python call.
current: Callable[[], Policy] = _scope.get


def _checked(flag: object) -> bool:
    if isinstance(flag, int | numpy.bool | numpy.integer) and flag in (0, 1):
        return bool(flag)
    raise TypeError(f"the float64 flag must be True, False, 1 or 0, not {flag!r}")


def is_allow_float64() -> bool:
    """Return whether float64 is allowed in this thread or task, now."""
    return current().allow


def set_allow_float64(flag: bool | SupportsInt) -> None:
    """Allow or forbid float64 for the whole process.

    Inside an `allow_float64` block the change is local, and lasts until the block ends.

    Parameters
    ----------
    flag : bool
        A bool, a ``numpy.bool``, 0 or 1. Anything else is a `TypeError`.

    Examples
    --------
    >>> import npcompat as np
    >>> np.set_allow_float64(False)
    >>> np.zeros(2).dtype
    dtype('float32')
    >>> np.set_allow_float64(True)
    """
    allow, policy = _checked(flag), current()
    if policy is PROCESS:
        policy.allow, policy.origin = allow, "set_allow_float64"
    else:
        _scope.set(Policy(allow, "set_allow_float64", policy.outer))


class allow_float64:
    """Allow or forbid float64 in one block or function, for this thread or task alone.

    Works as a context manager and as a decorator of plain, generator and async functions.
    One instance can be nested, reused and shared between threads.

    Parameters
    ----------
    flag : bool
        A bool, a ``numpy.bool``, 0 or 1. Anything else is a `TypeError`.

    Examples
    --------
    >>> import npcompat as np
    >>> with np.allow_float64(False):
    ...     np.linspace(0, 1, 3)
    array([0. , 0.5, 1. ], dtype=float32)
    """

    __slots__ = ("_allow",)

    def __init__(self, flag: bool | SupportsInt) -> None:
        self._allow = _checked(flag)

    def __repr__(self) -> str:
        return f"allow_float64({self._allow})"

    def __enter__(self) -> None:
        # The way back is kept in the context, not on self, so instances can be shared.
        _scope.set(Policy(self._allow, "allow_float64", current()))

    def __exit__(self, *exception: object) -> None:
        _scope.set(current().outer or PROCESS)

    def __call__(self, function: F) -> F:
        if isinstance(function, staticmethod | classmethod):
            return cast(F, type(function)(self(function.__func__)))
        if isinstance(function, type) or not callable(function):
            raise TypeError(f"allow_float64 decorates functions, not {function!r}")
        return cast(F, functools.wraps(function)(_scoped(function, self._allow)))


class _Resumable:
    """The scope of a suspended function: in force during its steps, and not between them."""

    def __init__(self, allow: bool) -> None:
        self._policy = Policy(allow, "allow_float64", PROCESS)

    def _step(self, resume: Callable[[Any], Any], value: Any) -> Any:
        token = _scope.set(self._policy)
        try:
            return resume(value)
        finally:
            self._policy = current()
            _scope.reset(token)

    def drive(self, generator: Any) -> Generator[Any, Any, Any]:
        resume, value = generator.send, None
        while True:
            try:
                item = self._step(resume, value)
            except StopIteration as stop:
                return stop.value
            try:
                resume, value = generator.send, (yield item)
            except BaseException as error:
                resume, value = generator.throw, error

    @coroutine
    def wait(self, awaitable: Awaitable[Any]) -> Generator[Any, Any, Any]:
        return (yield from self.drive(awaitable.__await__()))


def _scoped(function: Callable[..., Any], allow: bool) -> Callable[..., Any]:
    """Return a function of the same kind as `function` whose body runs under `allow`."""

    def plain(*args: Any, **kwargs: Any) -> Any:
        with allow_float64(allow):
            return function(*args, **kwargs)

    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _Resumable(allow).drive(function(*args, **kwargs)))

    async def asynchronous(*args: Any, **kwargs: Any) -> Any:
        return await _Resumable(allow).wait(function(*args, **kwargs))

    async def asynchronous_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        scope, inner = _Resumable(allow), function(*args, **kwargs)
        resume, value = inner.asend, None
        while True:
            try:
                item = await scope.wait(resume(value))
            except StopAsyncIteration:
                return
            try:
                resume, value = inner.asend, (yield item)
            except BaseException as error:
                resume, value = inner.athrow, error

    if inspect.isgeneratorfunction(function):
        return generator
    if inspect.iscoroutinefunction(function):
        return asynchronous
    if inspect.isasyncgenfunction(function):
        return asynchronous_generator
    return plain


class bind_policy(Generic[P, R]):
    """Tie a callable to the policy in force now, for thread pools, processes and clusters.

    The result can be pickled whenever `fn` can.

    Examples
    --------
    >>> import npcompat as np
    >>> with np.allow_float64(False):
    ...     ones = np.bind_policy(np.ones)
    >>> ones(1).dtype
    dtype('float32')
    """

    __module__ = "npcompat"

    def __init__(self, fn: Callable[P, R]) -> None:
        if not callable(fn):
            raise TypeError(f"bind_policy needs a callable, not {fn!r}")
        self.__setstate__((fn, is_allow_float64()))

    def __getstate__(self) -> tuple[Callable[P, R], bool]:
        return self._state

    def __setstate__(self, state: tuple[Callable[P, R], bool]) -> None:
        self._state = state
        self._call: Callable[P, R] = _scoped(*state)
        functools.update_wrapper(self, state[0], updated=())
        # For `getfullargspec`, which Dask uses and which does not follow `__wrapped__`.
        with contextlib.suppress(TypeError, ValueError):
            self.__signature__ = inspect.signature(state[0])

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._call(*args, **kwargs)

    def __repr__(self) -> str:
        function, allow = self._state
        return f"<{function!r} with float64 {'on' if allow else 'off'}>"
