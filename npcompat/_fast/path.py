"""What a fast path is, and how it is put in front of a rule."""

import inspect
from typing import Any

from npcompat._rules.general import general
from npcompat._types import Arguments, Call, Keywords, Rule

#: What a fast path returns for a call that it leaves to the rule.
DECLINED: Any = NotImplemented
_MOST_SPELLINGS = 256


class FastPath:
    """A quicker way to the answer of a rule. Decorates `attempt(function, *args, **kwargs)`.

    An attempt lists only the parameters that it handles, and gets only calls that fit them. It
    checks its arguments before it changes anything, and returns `DECLINED` if it cannot promise
    the rule's answer. That is also how a bad call gets NumPy's own error. Whatever an attempt
    raises reaches the caller.
    """

    def __init__(self, attempt: Call) -> None:
        self.attempt = attempt
        # For each count of arguments, with any keywords: whether such a call fits the attempt.
        self._fits: dict[int | tuple[Any, ...], bool] = {}

    def over(self, rule: Rule = general) -> Rule:
        """Return `rule` with this path in front of it."""

        def faster(function: Call) -> Call:
            plain, known = rule(function), self._fits.get

            def call(*args: Any, **kwargs: Any) -> Any:
                spelling = (len(args), *kwargs) if kwargs else len(args)
                fits = known(spelling)
                if fits or (fits is None and self._learn(spelling, args, kwargs)):
                    result = self.attempt(function, *args, **kwargs)
                    if result is not DECLINED:
                        return result
                return plain(*args, **kwargs)

            return call

        return faster

    def _learn(self, spelling: int | tuple[Any, ...], args: Arguments, kwargs: Keywords) -> bool:
        if len(self._fits) >= _MOST_SPELLINGS:
            self._fits.clear()
        try:
            inspect.signature(self.attempt).bind(None, *args, **kwargs)
        except TypeError:
            fits = False
        else:
            fits = True
        self._fits[spelling] = fits
        return fits
