import numpy
import pytest

import npcompat
from tests.frameworks.checks import (
    check_refused,
    check_round_trip,
    each_dtype,
    expected_bytes,
    sample,
)
from tests.optional import require

jax = require("jax")
jnp = require("jax.numpy")


# JAX names these types, but its CPU backend cannot hold an array of them.
@each_dtype("jax", without=["float6_e2m3fn", "float6_e3m2fn"])
def test_bytes(dtype):
    with jax.enable_x64(True):
        array = jnp.asarray(numpy.array(sample(dtype), dtype), check_round_trip(dtype, "jax"))
    assert numpy.asarray(array).tobytes() == expected_bytes(dtype)
    assert npcompat.to_numpy_dtype(array) == dtype
    assert npcompat.nbytes(array.shape, array) == array.nbytes


@pytest.mark.parametrize(
    "cls", dict.fromkeys(cls for cls in vars(jnp).values() if type(cls) is type(jnp.float32))
)
def test_every_scalar_class_converts(cls):
    assert npcompat.to_numpy_dtype(cls) == cls.dtype
    assert npcompat.to_framework_dtype(cls.dtype, "jax") is cls


def test_keys_and_float0_are_refused():
    key = jax.random.key(0)
    for obj in key, key.dtype, jax.dtypes.float0, jax.grad(lambda n: 1.0, allow_int=True)(1):
        check_refused(obj, "jax")


def test_arrays_without_data():
    seen = []
    jax.jit(lambda x: seen.append(npcompat.to_numpy_dtype(x)))(jnp.ones(1, jnp.bfloat16))
    deleted = jnp.ones(1, jnp.bfloat16)
    deleted.delete()
    seen += map(npcompat.to_numpy_dtype, [deleted, jax.ShapeDtypeStruct((1,), jnp.bfloat16)])
    assert seen == [npcompat.bfloat16] * 3
