"""A sample call, or several, of every wrapped function: for the sweep and for its benchmark."""

import functools
import importlib
import io
import math

import numpy

from npcompat._wrap import table

_UNARY = """absolute arccos arcsin arcsinh arctan arctanh ceil conjugate cos cosh exp fabs floor log
log10 log2 negative sin sinh sqrt tan tanh angle"""
_BINARY = """add arctan2 divide floor_divide fmod hypot maximum minimum multiply power remainder
subtract equal not_equal greater greater_equal less less_equal"""
_SETS = "in1d intersect1d isin setdiff1d setxor1d union1d"
_SUMS = "sum mean var std prod cumsum cumprod average median max min ptp minmax"
_SHAPES = "atleast_1d atleast_2d atleast_3d ravel squeeze transpose diagonal"
_JOINS = "concatenate hstack row_stack stack vstack column_stack dstack"

# For each module: arguments, and the functions that are called with them.
_ARGUMENTS = {
    "": {
        "v": f"""{_UNARY} cbrt deg2rad degrees exp2 expm1 frexp log1p modf positive rad2deg radians
            reciprocal rint sign spacing square trunc {_SUMS} amax amin nansum nanmean nanvar nanstd
            nanprod nancumsum nancumprod nanmax nanmin nanmedian cumulative_sum cumulative_prod
            trapezoid trapz array copy asanyarray asarray asarray_chkfinite ascontiguousarray
            asmatrix require ones_like zeros_like flip imag real real_if_close trim_zeros
            common_type nan_to_num fix i0 sinc around round unwrap histogram histogram_bin_edges
            diff ediff1d gradient sort sort_complex unique unique_all unique_counts unique_inverse
            unique_values""",
        "v + 1 if hasattr(v, 'ndim') else 2.5": "arccosh",
        "v, w": f"""{_BINARY} copysign divmod float_power fmax fmin heaviside logaddexp logaddexp2
            nextafter dot inner vdot vecdot matmul append allclose array_equal array_equiv
            {_SETS} broadcast_arrays corrcoef cov histogram2d trapezoid""",
        "v, w, 0.01, 0.001": "isclose",
        "v, 0.3": f"{_BINARY} append quantile nanquantile percentile nanpercentile full_like",
        "m, q[0]": "add divide maximum matvec dot",
        "q[0], m": "vecmat matmul",
        "v, i % 3": "ldexp",
        "m": f"""{_SHAPES} asfortranarray fliplr flipud matrix_transpose rot90 trace diag tril triu
            unstack cov""",
        "m, axis=0": f"{_SUMS} nansum nanmean nanvar nanstd nancumsum sort diff trapezoid",
        "m, axis=1, keepdims=True": "sum mean var std nanmean average",
        "m, 1, float": "sum mean var cumsum",
        "m, 0, q[0]": "average",
        "m, q": "matmul dot inner tensordot",
        "m, dtype=float": "array asarray ascontiguousarray require zeros_like",
        "[m, q]": f"{_JOINS} block array asarray",
        "[[m, q]]": "bmat",
        "m, float": "astype",
        "m, 1": "array_split split hsplit vsplit expand_dims rollaxis roll",
        "t, 1": "dsplit",
        "m, 0, 1": "moveaxis swapaxes",
        "m, -1": "reshape",
        "m, (2, r, r)": "broadcast_to",
        "n": "ones zeros bartlett blackman hamming hanning",
        "n + 1": "bartlett hanning",
        "n, 5.0": "kaiser",
        "n, 0.1": "full",
        "r": "eye identity tri",
        "(r, 0), float": "empty",
        "m[:0]": "empty_like",
        "(r, r), float": "indices ones",
        "range(n), float": "fromiter",
        "'0.1 0.2', sep=' '": "fromstring",
        "StringIO('0.1 0.2')": "loadtxt genfromtxt",
        "lambda a, b: a / (b + 3), (r, r)": "fromfunction",
        "1000, 1001, 1 / n": "arange",
        "n, dtype=float": "arange",
        "0.1, 3, n": "linspace logspace geomspace",
        "-1, 3, n, False, True": "linspace",
        "c, 3, n // 4, axis=1": "linspace",
        "[0:1:r * 1j, 0.1:0.9:1 / r]": "mgrid ogrid",
        "[0:1:n * 1j]": "mgrid r_",
        "[0.5:1:1 / n]": "ogrid r_",
        "[v, w]": "r_ c_ histogramdd",
        "[0.5, v, [0.1]]": "r_",
        "q[0]": "diag diagflat vander",
        "q[0], m[0]": "meshgrid outer kron",
        "i[:3], i[:2]": "ix_",
        "v, 2": "repeat tile partition top_k pad delete",
        "v, 2 * n": "resize",
        "b, v, w": "where",
        "b, 0.1, v": "where",
        "b, 0.1, 0.2": "where",
        "v, b, w": "place putmask",
        "b, v": "compress extract",
        "v, i": "take",
        "v, i, 0": "take_along_axis",
        "v, 0.2, 0.7": "clip",
        "v, 3": "round",
        "v, 1, 0.5": "insert",
        "c, v": "polyval",
        "v, c": "convolve correlate",
        "v, w, 'valid'": "correlate",
        "'ij->j', m": "einsum",
        "'i,i', v, w": "einsum",
        "'ii->i', m": "einsum",
        "v, w, 2": "polyfit",
        "v, 8, weights=w": "histogram",
        "v, s": "digitize",
        "s, v": "searchsorted",
        "v, s, w": "interp",
        "v, [0, 0.5, 2], [3, 1, 2]": "interp",
        "numpy.sort, 0, m": "apply_along_axis",
        "numpy.max, m, 0": "apply_over_axes",
        "i, v": "bincount",
        "i % 2, [v, w]": "choose",
        "t[..., :3], t[::-1, :, :3]": "cross",
        "v, [b], [numpy.sin, 0.5]": "piecewise",
        "[b], [v]": "select",
        "c": "poly polyder polyint roots",
        "c, c[1:3]": "polyadd polydiv polymul polysub",
    },
    "add.": {"v": "reduce accumulate", "m": "reduce accumulate", "v, [0, 5]": "reduceat"},
    "multiply.": {"q[0], m[0]": "outer", "v, i, w": "at", "m[:8]": "reduce accumulate"},
    "hypot.": {"v": "reduce accumulate"},
    "maximum.": {"v": "reduce accumulate", "v, i, w": "at"},
    "less.": {"q[0], m[0]": "outer"},
    "linalg.": {
        "p": """cholesky det eigvalsh inv slogdet svdvals pinv matrix_rank norm vector_norm
            matrix_norm trace diagonal matrix_transpose cond eigvals eig eigh qr svd""",
        "v": "norm",
        "m, axis=0": "norm",
        "v, 1": "norm",
        "p, q": "solve matmul vecdot tensordot",
        "p, q[0]": "solve lstsq tensorsolve",
        "[m, q, p]": "multi_dot",
        "q[0], m[0]": "outer",
        "t[..., :3], t[::-1, :, :3]": "cross",
        "p, 2": "matrix_power",
        "p, 1": "tensorinv matrix_power",
    },
    "fft.": {
        "v": "fft hfft ifft ihfft irfft rfft fftshift ifftshift",
        "m": "fft2 fftn ifft2 ifftn irfft2 irfftn rfft2 rfftn",
        "m, 50, 0, 'ortho'": "fft irfft",
        "m, (30, 20), (1, 0), 'forward'": "rfftn irfftn ifft2",
        "n + 1, 0.1": "fftfreq rfftfreq",
    },
    "ma.": {
        "x": f"""{_UNARY} {_SUMS} product around round round_ anom anomalies array asarray
            asanyarray copy compressed diff ediff1d filled fix_invalid getdata harden_mask
            soften_mask
            masked_invalid ones_like zeros_like sort unique unwrap masked_array""",
        "v": "array asarray masked_array arccosh",
        "records": "flatten_structured_array",
        "x, w": f"""{_BINARY} mod true_divide {_SETS} allclose allequal append corrcoef cov dot
            inner innerproduct""",
        "x, x": "assert_array_equal",
        "x, 0.5": """masked_equal masked_greater masked_greater_equal masked_less masked_less_equal
            masked_not_equal masked_values""",
        "numpy.asarray(v), 0.5": "masked_object",
        "x, 0.25, 0.5": "masked_inside masked_outside clip",
        "y": f"""{_SHAPES} trace diag compress_cols compress_nd compress_rowcols compress_rows
            mask_cols mask_rowcols mask_rows""",
        "y, 0": "sum mean var average",
        "y, 1": "hsplit",
        "y, -1": "reshape",
        "y, 0, 1": "swapaxes",
        "[y, q]": _JOINS,
        "[x, w]": "mr_",
        "n": "ones zeros",
        "(0, 2)": "empty masked_all",
        "x[:0]": "empty_like masked_all_like",
        "r": "identity",
        "(r, r), float": "indices",
        "0, 1, 1 / n": "arange",
        "lambda a, b: a / (b + 3), (r, r)": "fromfunction",
        "x, w, 2": "polyfit",
        "x, c": "convolve correlate",
        "numpy.sort, 0, y": "apply_along_axis",
        "numpy.max, y, 0": "apply_over_axes",
        "i % 2, [x, w]": "choose",
        "x, b": "compress",
        "y[0]": "diagflat vander",
        "y[0], q[0]": "outer outerproduct",
        "b, v": "masked_where",
        "b, x, w": "where",
        "x, 2": "repeat resize",
        "x, i": "take",
    },
    "ma.add.": {"y": "reduce accumulate", "y[0], q[0]": "outer"},
    "random.": {
        "size=n": """exponential gumbel laplace logistic lognormal normal rayleigh standard_cauchy
            standard_exponential standard_normal random random_sample uniform ranf sample""",
        "3.0, n": "chisquare pareto power standard_gamma standard_t weibull",
        "2.0, 3.0, (r, r)": "beta f gamma noncentral_chisquare vonmises wald uniform",
        "2.0, 3.0, 1.0, n": "noncentral_f",
        "0, 1, 3, n": "triangular",
        "v, w": "normal",
        "-1, q[0], (r, r)": "uniform",
        "r, r": "rand randn",
        "c, n // 4": "dirichlet",
        "c[:2], [[2, 0.5], [0.5, 1]], n": "multivariate_normal",
        "v, n": "choice",
        "c, n, p=[0.25] * 4": "choice",
        "9, [0.25] * 4, r": "multinomial",
        "v": "permutation permuted",
    },
    "testing.": {
        "v, v": """assert_allclose assert_almost_equal assert_array_almost_equal assert_array_equal
            assert_array_almost_equal_nulp assert_equal""",
        "w, w": "assert_array_max_ulp",
        "c[0], c[0]": "assert_approx_equal",
        "v, 99": "assert_array_less",
        "numpy.equal, v, v": "assert_array_compare",
    },
    "ma.testutils.": {
        "x, x": """almost approx assert_close assert_almost_equal assert_array_almost_equal
            assert_array_approx_equal assert_array_equal assert_equal""",
        "x.data, x.data + 1": "assert_array_less fail_if_array_equal",
        "1.5, 2.5": "assert_not_equal",
        "numpy.equal, x, x": "assert_array_compare",
    },
    "matlib.": {
        "(r, r)": "ones zeros rand randn",
        "(0, 2)": "empty",
        "r": "eye identity",
        "m, 2, 1": "repmat",
    },
    "lib.scimath.": {"v": "arccos arcsin arctanh log log10 log2 sqrt", "3, v": "logn power"},
    "lib.stride_tricks.": {"v": "as_strided", "v, 3": "sliding_window_view"},
    "lib.recfunctions.": {
        "records": "structured_to_unstructured",
        "numpy.sum, records": "apply_along_fields",
    },
    "polynomial.polyutils.": {
        "[c]": "as_series",
        "v": "getdomain trimcoef",
        "v, [0, 3], [1, 2]": "mapdomain",
        "c[:2], c[2:]": "mapparms",
    },
}

_SERIES = {
    "c": "{0}companion {0}der {0}fromroots {0}int {0}mulx {0}roots {0}2poly poly2{0}",
    "c, c[:2]": "{0}add {0}div {0}mul {0}sub {0}valfromroots",
    "5": "{0}gauss {0}pts1 {0}pts2",
    "numpy.sin, 3": "{0}interpolate",
    "0.1, 0.2": "{0}line",
    "c, 2": "{0}pow {0}vander",
    "v, w, 2": "{0}fit",
    "v, c": "{0}val",
    "numpy.asarray(v) / 16": "{0}weight",
    "c, c, [c, c]": "{0}grid2d {0}val2d",
    "c, c, c, [[c, c]]": "{0}grid3d {0}val3d",
    "[c, c], [c, c]": "{0}valnd",
    "c, c, [1, 2]": "{0}vander2d",
    "c, c, c, [1, 2, 1]": "{0}vander3d",
}
for _module, _prefix in zip(
    ["polynomial", "chebyshev", "hermite", "hermite_e", "laguerre", "legendre"],
    ["poly", "cheb", "herm", "herme", "lag", "leg"],
    strict=True,
):
    _ARGUMENTS[f"polynomial.{_module}."] = {
        arguments: names.format(_prefix) for arguments, names in _SERIES.items()
    }

_INDEXED = ("mgrid", "ogrid", "r_", "c_", "mr_")
# The ends of the names of functions that are quadratic, or loop in Python.
SMALL_ONLY = ("kron", "ma.convolve", "ma.correlate", "flatten_structured_array", "vander")


def find(root, path):
    """Return the object at a dotted path, or None if this NumPy has no such thing."""
    module = f"numpy.{path}".rpartition(".")[0]
    if module in table.RULES:
        importlib.import_module(root.__name__ + module.removeprefix("numpy"))
    try:
        return functools.reduce(lambda owner, name: getattr(owner, name), path.split("."), root)
    except AttributeError:
        return None


def _calls():
    for prefix, lines in _ARGUMENTS.items():
        for arguments, names in lines.items():
            for name in names.split():
                text = arguments if name in _INDEXED else f"({arguments})"
                if find(numpy, prefix + name) is not None:
                    yield prefix + name, f"np.{prefix}{name}{text}"
                if prefix == "random." and hasattr(numpy.random.Generator, name):
                    yield f"random.Generator.{name}", f"rng.{name}{text}"


# Pairs of a function's dotted name and an expression that calls it.
CALLS = list(_calls())


def names_for(np, size, kind):
    """Return what the expressions need, with data of about `size` elements.

    `kind` is a dtype, or "list". Floats are exact in float32, so that all dtypes hold the same.
    """
    return _Names(np=np, numpy=numpy, StringIO=io.StringIO, size=size, kind=kind)


class _Names(dict):
    """Makes each array when an expression first asks for it."""

    def __missing__(self, name):
        side = math.isqrt(self["size"])
        random = numpy.random.default_rng(sum(map(ord, name)))
        makers = {
            "n": lambda: side * side,
            "r": lambda: side,
            "rng": lambda: self["np"].random.default_rng(1),
            "b": lambda: random.random(side * side) < 0.5,
            "i": lambda: random.integers(0, side * side, side * side),
            "v": lambda: self._data(random.uniform(0.1, 0.9, side * side)),
            "w": lambda: self._data(random.uniform(0.1, 0.9, side * side)),
            "s": lambda: self._data(numpy.sort(random.uniform(0.1, 0.9, side * side))),
            "c": lambda: self._data(numpy.array([0.3, 0.7, 0.2, 0.9])),
            "m": lambda: self._data(random.uniform(0.1, 0.9, (side, side)), as_list=False),
            "q": lambda: self._data(random.uniform(0.1, 0.9, (side, side)), as_list=False),
            "t": lambda: self._data(random.uniform(0.1, 0.9, (side, side // 4 + 1, 4)), False),
            "p": lambda: self._data(_positive_definite(random, side), as_list=False),
            "x": lambda: numpy.ma.array(self["v"], mask=numpy.arange(side * side) % 7 == 3),
            "y": lambda: self["x"].reshape(side, side),
            "records": lambda: numpy.rec.fromarrays([self["v"], self["w"]]).view(numpy.ndarray),
        }
        self[name] = makers[name]()
        return self[name]

    def _data(self, values, as_list=True):
        if self["kind"] == "int64":
            return numpy.ceil(values * 10).astype("int64")
        if self["kind"] == "list":
            return values.tolist() if as_list else values
        return values.astype("float32").astype(self["kind"])


def _positive_definite(random, side):
    noise = random.uniform(-1, 1, (side, side)) / side
    return noise + noise.T + numpy.diag(numpy.linspace(0.7, 1.4, side)) * 2 ** (side < 9)
