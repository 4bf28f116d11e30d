import numpy
import pytest

import npcompat
from npcompat._interop.memory import aligned_copy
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


@pytest.mark.parametrize("dtype", ["f8", "c16", "i8", "u8"])
def test_arrays_are_not_narrowed_without_x64(dtype):
    with jax.enable_x64(True):
        assert npcompat.to_framework(numpy.ones(2, dtype), "jax").dtype == dtype
    with jax.enable_x64(False), pytest.raises(TypeError, match="jax_enable_x64"):
        npcompat.to_framework(numpy.ones(2, dtype), "jax")


def test_donating_a_shared_array_leaves_its_source():
    source = aligned_copy(numpy.ones(1024, "f4"))
    shared = npcompat.to_framework(source, "jax", copy=False)
    assert jax.jit(lambda x: x + 1, donate_argnums=0)(shared)[0] == 2
    assert source[0] == 1


def test_what_holds_no_numbers_is_refused():
    for x in jax.random.key(0), jax.ShapeDtypeStruct((2,), "f4"):
        with pytest.raises(TypeError, match=r"PRNGKey|holds data"):
            npcompat.to_numpy(x)
    with pytest.raises(TypeError):
        jax.jit(npcompat.to_numpy)(1.0)
    with pytest.raises(TypeError, match="no arrays of it"):
        npcompat.to_framework(numpy.ones(2, "float6_e2m3fn"), "jax")
