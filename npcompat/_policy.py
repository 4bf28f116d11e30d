"""The float64 flag: its process-wide value, its scopes and its environment variable."""

import contextlib
import functools
import inspect
import os
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextvars import ContextVar
from types import SimpleNamespace, coroutine
from typing import Any, Generic, ParamSpec, SupportsInt, TypeVar, cast

import numpy

from npcompat import _solver_checks, _solvers, _warning_lines

ENVIRONMENT_VARIABLE = "NPCOMPAT_ALLOW_FLOAT64"
# A folder to make when the flag is first read. The pytest plugin names it to a test's processes.
WITNESS_VARIABLE = "NPCOMPAT_POLICY_WITNESS"
_SPELLINGS = {
    **dict.fromkeys(["1", "true", "yes", "on"], True),
    **dict.fromkeys(["0", "false", "no", "off"], False),
}

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


class Policy:
    """The flag as one scope sees it. Only the process-wide instance is ever changed.

    `block` says which `with` statement made it, and `solvers` how many frames of solvers were on
    the stack then.
    """

    __slots__ = ("allow", "block", "origin", "outer", "solvers")

    def __init__(
        self,
        allow: bool,
        origin: str,
        outer: "Policy | None" = None,
        block: tuple[object, int] = (None, 0),
        solvers: int = 0,
    ) -> None:
        self.outer, self.block, self.solvers = outer, block, solvers
        self.switch(allow, origin)

    def switch(self, allow: bool, origin: str) -> None:
        self.allow, self.origin = allow, origin
        if type(self) is (_Off if allow else Policy):
            self.__class__ = Policy if allow else _Off
        if not allow:
            _prepare_for_off()

    #: The flag as it was set. Unlike `allow`, it takes no account of solvers.
    flag: bool


Policy.flag = vars(Policy)["allow"]


class _Off(Policy):
    """Once a solver is imported, `allow` is a property here: true in what a solver calls back."""

    __slots__ = ()


# Not attributes of the class: each change to a class makes Python look `allow` up anew.
_SOLVERS = SimpleNamespace(are_imported=False, opt_outs=0)


def _is_allowed(policy: Policy) -> bool:
    return policy.flag or _solvers.depth() > policy.solvers


def _solver_is_imported() -> None:
    if not _SOLVERS.are_imported:
        _SOLVERS.are_imported = True
        _Off.allow = property(_is_allowed, vars(Policy)["allow"].__set__)  # type: ignore[assignment,misc]
    _solver_checks.install(lambda: (not current().flag, _SOLVERS.opt_outs))


@functools.cache
def _prepare_for_off() -> None:
    """Do what only a process that switches float64 off has need of."""
    _warning_lines.install()
    _solvers.watch_imports(_solver_is_imported)


def _solver_depth(allow: bool) -> int:
    """Return the `solvers` of a new scope, and count it if it is a callback's opt-out."""
    if not allow:
        _prepare_for_off()
    depth = _solvers.depth() if _SOLVERS.are_imported else 0
    if depth and not allow:
        _SOLVERS.opt_outs += 1
    return depth


def _restacked(blocks: list[Policy], base: Policy, solvers: int | None = None) -> Policy:
    """Return copies of `blocks`, of which the innermost is first, on top of `base`."""
    for old in reversed(blocks):
        base = Policy(
            old.flag, old.origin, base, old.block, old.solvers if solvers is None else solvers
        )
    return base


def _blocks(policy: Policy) -> list[Policy]:
    blocks = []
    while policy.outer is not None:
        blocks.append(policy)
        policy = policy.outer
    return blocks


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


class _Watched(Policy):
    """The process-wide policy while someone waits for it to be read."""

    __slots__ = ()
    callback: Callable[[], object]

    def __getattribute__(self, name: str) -> Any:
        if name == "allow":
            self.__class__ = Policy if self.flag else _Off  # type: ignore[assignment]
            _Watched.callback()
        return object.__getattribute__(self, name)


def on_next_read(callback: Callable[[], object]) -> None:
    """Call `callback` when the process-wide flag is next read. Later reads cost nothing extra."""
    _Watched.callback = staticmethod(callback)
    PROCESS.__class__ = _Watched


def _leave_witness(path: str) -> None:
    with contextlib.suppress(OSError):
        os.mkdir(path)


if _witness := os.environ.get(WITNESS_VARIABLE):
    on_next_read(functools.partial(_leave_witness, _witness))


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
        policy.switch(allow, "set_allow_float64")
    else:
        _scope.set(Policy(allow, "set_allow_float64", policy.outer, policy.block, policy.solvers))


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
        allow, block = self._allow, (self, id(sys._getframe(1)))
        _scope.set(Policy(allow, "allow_float64", current(), block, _solver_depth(allow)))

    def __exit__(self, *exception: object) -> None:
        caller, policy = sys._getframe(1), current()
        block = self, id(caller)
        if policy.block == block:
            _scope.set(policy.outer or PROCESS)
            return
        # Left out of order, as by a generator that is closed late, or from another frame, as by
        # an ExitStack. A generator that began its block in another context finds nothing here.
        blocks = _blocks(policy)
        found = [k for k, other in enumerate(blocks) if other.block == block]
        if not found and not caller.f_code.co_flags & _solvers.RESUMABLE:
            found = [k for k, other in enumerate(blocks) if other.block[0] is self]
        if found:
            _scope.set(_restacked(blocks[: found[0]], blocks[found[0]].outer or PROCESS))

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
        if (solvers := _solver_depth(self._policy.flag)) != self._policy.solvers:
            self._policy = _restacked(_blocks(self._policy), PROCESS, solvers)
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
