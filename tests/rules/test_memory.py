"""Existing memory is never swapped for a copy, bytes are literal, and temporaries are small."""

import array
import collections
import io

import numpy
import pytest

import npcompat as np
from tests.rules.peak import result_and_peak


@pytest.fixture
def x64():
    return numpy.arange(6.0).reshape(2, 3)


@pytest.mark.parametrize(
    "view",
    [
        lambda x: np.reshape(x, -1),
        lambda x: np.ravel(a=x),
        lambda x: np.asarray(x),
        lambda x: np.array(x, copy=False),
        lambda x: np.array(x, copy=None, ndmin=3),
        lambda x: np.atleast_1d([1.0], x)[1],
        lambda x: np.split(x, 2)[0],
        lambda x: np.einsum("ij->ji", x),
        lambda x: np.nan_to_num(x, copy=False),
        lambda x: np.meshgrid(x[0], [1.0], copy=False)[0],
        lambda x: np.ma.masked_array(x),
        lambda x: np.ma.masked_greater(x, 9, copy=False),
        lambda x: np.asarray(memoryview(x)),
        lambda x: np.diff(x, 0),
    ],
)
def test_a_write_through_a_view_lands(x64, view):
    result = view(x64)
    result[(0,) * result.ndim] = 7
    assert x64[0, 0] == 7


def test_an_array_inside_an_object_array_is_handed_back_itself(x64):
    holder = numpy.empty(1, object)
    holder[0] = x64
    assert np.take(holder, 0) is np.random.choice(holder) is x64
    assert np.stack(holder).dtype == "float32"


def test_a_view_function_keeps_the_dtype_whatever_the_layout(x64):
    assert np.ravel(x64.T).dtype == np.ascontiguousarray(x64.T).dtype == "float64"
    assert np.asarray(array.array("d", [1])).dtype == "float64"
    assert np.ravel([1.0]).dtype == np.asarray(1.0).dtype == np.atleast_1d(1.0).dtype == "float32"


def test_conversion_is_on_request(x64):
    converted = [
        np.array(x64, copy=1),
        np.asarray(x64, dtype=float),
        np.astype(x64, float, copy=False),
    ]
    assert {result.dtype.name for result in converted} == {"float32"}
    with pytest.raises(ValueError, match="avoid copy"):
        np.asarray(x64, dtype=float, copy=False)
    x32 = converted[0]
    assert np.asarray(x32, dtype=np.float64, copy=False) is x32


@pytest.mark.parametrize("size", [3, 10**5])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "call",
    [
        "add(x, 1, out=out)",
        "add(x, 1, out)",
        "multiply(x, x, out=(out,), where=x > 0)",
        "modf(x, out=(out, None))[0]",
        "cumsum(x, 0, None, out)",
        "sum([x, x], axis=0, out=out)",
        "add.reduce(numpy.array([x, x]), out=(out,))",
        "std([x, 2 * x], 0, None, out)",
        "clip(x, 0, 2, out)",
        "round(x, 1, out)",
        "concatenate([x[:1], x[1:]], 0, out)",
        "stack(list(x), out=out)",
        "take(x, numpy.arange(len(x)), out=out)",
        "dot(x[:, None], x[:1], out)",
        "matmul(x[:, None], x[:1], out=out)",
        "einsum('i,i->i', x, x, out=out)",
        "median([x, x], axis=0, out=out)",
        "quantile([x, x], 0.5, axis=0, out=out)",
        "max([x, x], axis=0, out=out)",
        "choose(numpy.zeros(len(x), int), [x], out=out)",
        "compress(x > 0, x, out=out)",
    ],
)
def test_out_is_filled_and_returned_as_given(call, dtype, size):
    x = numpy.linspace(1, 2, size, dtype="float32")
    expected = eval(
        f"numpy.{call}", {"numpy": numpy, "x": x.astype(float), "out": numpy.zeros(size)}
    )
    for given in (x, x.astype(float)):
        out = numpy.zeros(size, dtype)
        assert eval(f"np.{call}", {"np": np, "numpy": numpy, "x": given, "out": out}) is out
        numpy.testing.assert_allclose(out, expected, rtol=1e-6)


def test_double_values_can_be_stored_in_a_single_array(x64):
    for store in (np.putmask, np.place):
        target = np.zeros((2, 3))
        store(target, x64 >= 0, x64)
        assert target.tolist() == x64.tolist()


def test_broadcasting_allocates_nothing(x64):
    assert np.broadcast_to(x64[0, :1], (10**9,)).strides == (0,)
    spread = np.broadcast_to(0.5, (10**10,))
    assert (spread.strides, spread.dtype) == ((0,), "float32")


def test_bytes_are_read_and_written_as_described(x64, tmp_path):
    np.save(tmp_path / "x.npy", x64)
    x64.tofile(tmp_path / "x.bin")
    for result in [
        np.frombuffer(x64.tobytes()),
        np.fromfile(tmp_path / "x.bin"),
        np.memmap(tmp_path / "x.bin", float),
        np.load(tmp_path / "x.npy"),
        np.from_dlpack(x64),
    ]:
        assert result.tobytes() == x64.tobytes()
    assert np.zeros(1, "f8,i4").dtype == numpy.dtype("f8,i4")
    assert np.loadtxt(io.StringIO("1 2")).dtype == "float32"


def test_bmat_sees_its_callers_variables(x64):
    assert np.bmat("x64, x64").dtype == "float32"


N = 2_000_000


@pytest.mark.parametrize(
    "call",
    """zeros(N); ones(N, float); full(N, .1); ones_like(wide); eye(1414); tri(1414); array(wide)
    copy(wide); asarray(ints, float); indices((1000, 1000), float); arange(0, 1, 1 / N)
    linspace(0, 1, N); linspace([0, 1], 2, N // 2); logspace(0, 1, N); geomspace(1, 2, N)
    mgrid[0:1:1000j, 0:1:.001]; ogrid[0:1:N * 1j]; meshgrid(wide[:1000], wide[:1000])
    hanning(N); kaiser(N, 3); fft.fftfreq(N); sqrt(ints); divide(ints, 3); add(single, wide)
    multiply(ints > 0, .5); maximum(wide, 0); add(ints, 1, dtype=float)
    exp(wide, where=ints > 0, out=None)
    multiply.outer(wide[:1414], ints[:1414]); outer(wide[:1414], wide[:1414])
    matmul(wide[:8000].reshape(-1, 2), wide[:1000].reshape(2, -1)); where(ints > 0, 1., 0.)
    concatenate([wide, single]); stack([single, ints]); append(single, 1.); tile(wide[:10], N // 10)
    interp(single, [0, 1], [2, 3]); clip(ints, .5, 9.5); sinc(ints); cumsum(single)
    cumsum(single, dtype=float); random.rand(N); random.normal(size=N); random.uniform(-1, 1, N)
    random.default_rng().normal(single); random.default_rng().gamma(2, size=(N // 2, 2))
    vander(wide[: N // 4], 4); random.default_rng().dirichlet([1, 1], N // 2)""".replace(
        "\n", ";"
    ).split(";"),
)
def test_no_full_size_double_temporary(call, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # each thread has a tile of its own
    names = {"np": np, "N": N, "ints": numpy.arange(N), "wide": numpy.ones(N)}
    names["single"] = numpy.ones(N, "float32")
    result, peak = result_and_peak(call, names)
    parts = result if isinstance(result, tuple) else [result]
    assert {part.dtype.name for part in parts} == {"float32"}
    assert peak < 1.5 * sum(part.nbytes for part in parts)


def test_any_python_sequence_becomes_single_but_a_buffer_is_shared():
    for data in (collections.deque([1.0, 2.0]), collections.UserList([1.0, 2.0])):
        results = np.asarray(data), np.reshape(data, -1), np.atleast_2d(data), np.ravel(data)
        assert {result.dtype.name for result in results} == {"float32"}
    buffer = array.array("d", [1, 2])
    for value, view in enumerate([np.asarray, np.ravel, np.atleast_2d, np.squeeze]):
        view(buffer)[...] = value
        assert buffer.tolist() == [value, value]


def test_the_standards_astype_hands_back_what_needs_no_conversion(x64):
    assert np.array_api.astype(x64, x64.dtype, copy=False) is x64
    assert np.array_api.astype(x64, x64.dtype).dtype == "float32"
