import pytest

import npcompat as np
from npcompat._instrument.runtime import adapters
from tests.instrument.programs import execute
from tests.optional import require

PREAMBLE = """
import array, base64, ctypes, datetime, decimal, fractions, io, json, random, sqlite3, struct
import threading, time
from ctypes import POINTER, c_double, c_float, c_void_p, cast
import numpy as np

class Encoder(json.JSONEncoder):
    def default(self, o):
        return sorted(o)

half, x, z = np.mean([1, 2]), np.arange(1.0, 7), np.array([1 + 2j, 3 + 4j])
"""


def evaluate(expression, **names):
    return execute(f"{PREAMBLE}\nresult = {expression}", **names)["result"]


@pytest.mark.parametrize(
    "expression",
    [
        "json.dumps(half)",
        "json.dumps(obj={'a': [half, (half,)], half: 1}, indent=1, default=str)",
        "json.dumps({half}, default=list), json.dumps([{half}], cls=Encoder)",
        "json.dump([half], out := io.StringIO()) or out.getvalue()",
        "Encoder().encode([half]), [*json.JSONEncoder().iterencode(half)]",
        "isinstance(np.sqrt(2), float), isinstance(half, (str, float)), isinstance(half, int)",
        "isinstance(half, int | float), isinstance(z[0], complex), isinstance(x, float)",
        "(check := isinstance)(half, float)",
        "random.seed(half) or random.random(), random.Random(half).random()",
        "(rng := random.Random()).seed(a=half) or rng.random()",
        "fractions.Fraction(half), decimal.Decimal(half), datetime.timedelta(seconds=half)",
        "time.sleep(half * 0), threading.Event().wait(half * 0)",
        "datetime.datetime.fromtimestamp(half), decimal.Decimal.from_float(half)",
        "round(x[0] * 26845, 4), round(half), round(half, ndigits=None), round(2.675, 2)",
        "max([x[0] - 1, 1e-300]), min(2, x[0], 1 - 1e-12), max([], default=1), max('ab')",
        "array.array('d', x).tolist(), array.array('d'), struct.Struct('d').unpack(bytes(8))",
        "round(sum(np.full(10**5, 0.1))), sum(np.eye(2), start=1).tolist(), sum([[1]], [])",
        "memoryview(struct.pack('d', 7)).cast('d')[0]",
        "(db := sqlite3.connect(':memory:')).execute('select ?', [half]).fetchone(), db.close()",
        "z.view(float).tolist(), x.view(complex).tolist(), x.view(dtype='f8').tolist()",
        "np.ndarray.view(z, np.float64).tolist(), np.ma.array(z).view(float).tolist()",
        "type(x.view(np.recarray)), x.view().tolist(), x.view(float, np.recarray).tolist()",
        "np.frombuffer(x.tobytes(), x.dtype).tolist()",
        "np.frombuffer(struct.pack('2d', 1, 2)).tolist(), bytes(2), bytes('a', 'ascii')",
        "np.frombuffer(real.arange(3.0).tobytes()).tolist(), struct.unpack('d', bytes(8))",
        "(own := real.ones(2)).ctypes.data_as(POINTER(c_double))[1]",
        "np.array([-1e-6]) % 50 < 50, divmod(half * -1e-6, 50)[1] < 50",
        "np.log(max(x[0] - 1, 1e-300)) > -800, min(x[0], 1 - 1e-12) < 1, max(x), min(3, 2, 1)",
        "x.clip(0, 1 - 1e-12).max() < 1",
    ],
)
def test_an_expression_gives_what_it_does_in_float64(expression):
    expected = evaluate(expression)
    with np.allow_float64(False):
        assert evaluate(expression) == expected


def test_a_remainder_in_place_stays_below_its_divisor(off):
    names = execute(f"{PREAMBLE}\nx *= -1e-7\nsame = x\nx %= 50\nz = x * 0 - 1e-7\nz[:1] %= 50")
    assert names["same"] is names["x"] and names["x"].max() < 50 and 49 < names["z"][0] < 50


def test_a_view_shares_the_data_and_a_float32_is_no_float64(off):
    assert evaluate("np.shares_memory(z.view(float), z) and not isinstance(half, np.float64)")


def test_json_still_refuses_what_it_did(off):
    with pytest.raises(ValueError, match="Circular"):
        evaluate("(loop := []).append(loop) or json.dumps(loop)")
    with pytest.raises(TypeError, match="ndarray is not JSON"):
        evaluate("json.dumps(x)")


@pytest.mark.parametrize(
    "expression",
    [
        "x.ctypes.data_as(POINTER(c_double))",
        "x[1:].ctypes.data_as(POINTER(c_double * 2))",
        "cast(x.ctypes.data, POINTER(c_double))",
        "cast(x.ctypes.data_as(c_void_p), POINTER(c_double))",
        "(c_double * 3).from_buffer(x)",
        "(c_double * 3).from_buffer_copy(x.tobytes())",
        "(c_double * 3).from_address(x.ctypes.data)",
        "np.frombuffer(x.tobytes())",
        "np.frombuffer(x[:3].tobytes(), dtype=float)",
        "np.frombuffer(np.zeros(4).tobytes())",
        "np.frombuffer(z.tobytes(), complex)",
        "np.frombuffer(x.reshape(2, 3).tobytes('F'))",
        "np.frombuffer(x)",
        "np.frombuffer(bytes(x + 1))",
        "np.frombuffer((x + 2).data.tobytes())",
        "np.frombuffer(base64.b64decode(base64.b64encode(x.tobytes())))",
        "np.frombuffer(b'head' + (x + 3).tobytes(), offset=4)",
        "(x + 4).tofile(file) or np.fromfile(file)",
        "(x + 5).tofile(file) or np.memmap(file, float)",
        "struct.unpack('<3d', x.tobytes())",
        "struct.Struct('3d').unpack(x.tobytes())",
        "array.array('d', x.tobytes())",
        "array.array('d').frombytes(x.tobytes())",
        "memoryview(x + 7).cast('B').cast('d')",
        "(x + 6).view(np.uint8).view(float)",
        "x.view([('a', float), ('b', float), ('c', float)])",
    ],
)
def test_single_data_is_not_read_as_double(off, expression, tmp_path):
    with pytest.raises(TypeError, match="float32 and cannot be read as double"):
        evaluate(expression, file=tmp_path / "data")


def test_single_data_can_be_read_as_single(off):
    assert evaluate("x.ctypes.data_as(POINTER(c_float))[1], (c_float * 6).from_buffer(x)[2]") == (
        2,
        3,
    )


@pytest.mark.parametrize("path", adapters.CALLS)
def test_each_adapted_name_is_that_objects_own(path):
    package, *names = path.split(".")
    if path.startswith("builtins.type."):
        package, names = "ctypes", ["c_double", names[-1]]
    found = require(package)
    for name in names:
        found = getattr(found, name, None) or require(f"{found.__name__}.{name}")
    assert found.__name__ == names[-1]
