"""Users' own array classes, written with npcompat as their `np`."""

import numpy
import pytest

import npcompat as np
from tests.neighbours.checks import assert_follows_policy, table


class Metres(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, values):
        self.values = values

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        if ufunc not in {np.add, np.hypot}:
            return NotImplemented
        plain = [getattr(value, "values", value) for value in inputs]
        return Metres(getattr(getattr(np, ufunc.__name__), method)(*plain, **kwargs))

    def __array_function__(self, function, types, args, kwargs):
        return HANDLED[function](*args, **kwargs) if function in HANDLED else NotImplemented


HANDLED = {
    np.mean: lambda x, **kwargs: Metres(np.mean(x.values, **kwargs)),
    np.concatenate: lambda parts: Metres(np.concatenate([part.values for part in parts])),
    np.sort: lambda x: Metres(np.sort(x.values)),
    np.clip: lambda x, low, high: Metres(np.clip(x.values, low, high)),
    np.ones: lambda shape, **_: Metres(np.ones(shape)),
}


@pytest.mark.parametrize(
    "code",
    [
        "np.hypot(x, 2)",
        "np.add(x, x)",
        "np.mean(x, axis=0)",
        "np.concatenate([x, x])",
        "np.sort(x)",
        "np.clip(x, 2, 5)",
    ],
)
@pytest.mark.parametrize("caller", [np, numpy])
def test_handlers_registered_under_our_functions_are_found(code, caller, allowed):
    result = eval(code, {"np": caller, "x": Metres(table())})
    assert type(result) is Metres
    assert_follows_policy(result.values, eval(code, {"np": numpy, "x": table()}))


def test_like_reaches_the_handler(allowed):
    assert np.ones(2, like=Metres(None)).values.dtype == np.default_float_type()


@pytest.mark.parametrize("function", [np.sin, np.median, np.linalg.norm])
def test_a_refusal_is_numpys_type_error(function, allowed):
    with pytest.raises(TypeError, match=r"NotImplemented|no implementation found"):
        function(Metres(table()))


class Spy:
    def __array_ufunc__(self, ufunc, method, *args, **kwargs):
        return ufunc, method, args, kwargs

    def __array_function__(self, function, types, args, kwargs):
        return function, args, kwargs


@pytest.mark.parametrize(
    "code",
    [
        "np.multiply(x, 0.1)",
        "np.add.reduce(x, axis=0)",
        "np.add.accumulate(x)",
        "np.multiply.outer(x, x)",
        "np.sum(x, axis=0)",
        "np.var(x, ddof=1)",
        "np.cumsum(x)",
        "np.percentile(x, 30)",
        "np.where(x, 0.1, 0.2)",
        "np.einsum('i,i', x, x)",
        "np.isclose(x, 0.1)",
        "np.linalg.pinv(x)",
        "np.fft.fft(x)",
    ],
)
def test_a_handler_gets_the_call_as_it_was_made(code, allowed):
    x = Spy()
    ours, theirs = (eval(code, {"np": module, "x": x}) for module in (np, numpy))
    assert repr(ours) == repr(theirs)
    assert ours[0] is theirs[0]
