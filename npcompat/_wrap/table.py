"""Each NumPy name's treatment when float64 is off. Data only: see `_rules` and `_fast`.

`path.over(rule)` puts a fast path in front of a rule, or of the general one if none is named.
An object with several names is listed under one. Names that a NumPy version lacks are ignored;
a function that is not listed gets the general rule, and fails a test until it is classified.
"""

from collections.abc import Callable
from typing import Any

import numpy

from npcompat._fast import (
    copies,
    covariance,
    cumulative,
    fourier,
    pointwise,
    reductions,
    updates,
)
from npcompat._fast import elementwise as fast_elementwise
from npcompat._fast import products as fast_products
from npcompat._fast import random as fast_random
from npcompat._fast import ranges as fast_ranges
from npcompat._rules import (
    bounds,
    creation,
    elementwise,
    histograms,
    identifiers,
    outputs,
    products,
    quantiles,
    random,
    ranges,
    rank,
    tolerances,
)
from npcompat._rules.accumulation import in_double_dtype, on_double_operands
from npcompat._rules.general import (
    calls_back,
    converts,
    general,
    in_double,
    reads_variables,
    rounded_data,
)
from npcompat._rules.literals import comparison, matches_literals
from npcompat._types import Rule

# NumPy's own object: it makes no floats, works in place, or reads and writes bytes as described.
AS_IS = None

# Modules in which every function is NumPy's own.
_INERT = """char compat conftest core ctypeslib distutils dtypes exceptions f2py lib.array_utils
lib.format lib.introspect lib.mixins lib.npyio lib.user_array linalg.lapack_lite ma.mrecords
ma.timer_comparison random.bit_generator rec strings testing typing version"""
WITHOUT_FLOATS = tuple(f"numpy.{name}." for name in _INERT.split())

# Names that npcompat defines anew, and where.
REPLACEMENTS = {
    "numpy": {
        **dict.fromkeys(["can_cast", "promote_types", "result_type"], "npcompat._dtypes.promotion"),
        **dict.fromkeys(["isdtype", "issubdtype"], "npcompat._dtypes.kinds"),
        **dict.fromkeys(["finfo", "iinfo"], "npcompat._dtypes.limits"),
        "vectorize": "npcompat._wrap.vectorize",
    },
    "numpy.ma": {"masked_array": "npcompat._wrap.masked"},
    "numpy.random": dict.fromkeys(
        ["Generator", "RandomState", "default_rng"], "npcompat._wrap.generators"
    ),
}


def _table(*lines: tuple[Rule | None, str]) -> dict[str, Rule | None]:
    return {name: rule for rule, names in lines for name in names.split()}


_COMPARISONS = "equal not_equal greater greater_equal less less_equal"
_SET_OPERATIONS = "in1d intersect1d isin setdiff1d setxor1d union1d"

_PRODUCT = fast_products.product.over(products.product)
_DRAWS = fast_random.independent_draws.over(random.draws)
_UNIT_DRAWS = random.below_one(_DRAWS)
_VECTOR_DRAWS = fast_random.vector_draws.over(random.draws_in_double)

_UFUNCS = _table(
    (
        fast_elementwise.ufunc_call,
        """absolute add arccos arccosh arcsin arcsinh arctan arctan2 arctanh cbrt ceil conjugate
        copysign cos cosh deg2rad degrees divide divmod exp exp2 expm1 fabs float_power
        floor floor_divide fmax fmin fmod frexp heaviside hypot ldexp log log10 log1p log2 logaddexp
        logaddexp2 maximum minimum modf multiply negative positive power rad2deg radians reciprocal
        remainder rint sign sin sinh sqrt square subtract tan tanh trunc""",
    ),
    (elementwise.adjacent_floats, "nextafter spacing"),
    (_PRODUCT, "matmul matvec vecdot vecmat"),
    (comparison, _COMPARISONS),
    (
        AS_IS,
        """bitwise_and bitwise_count bitwise_or bitwise_xor gcd invert isfinite isinf isnan isnat
        lcm left_shift logical_and logical_not logical_or logical_xor right_shift signbit""",
    ),
)

_MAIN = _table(
    (creation.creates, "empty eye identity ones tri zeros"),
    (creation.creates_as_asked, "astype fromiter indices"),
    (creation.creates_like(0), "empty_like ones_like zeros_like"),
    (creation.creates_like("fill_value"), "full"),
    (creation.creates_like("a"), "full_like"),
    (creation.copies, "array"),
    (copies.copy.over(), "copy"),
    (
        creation.converts_if_asked,
        "asanyarray asarray asarray_chkfinite ascontiguousarray asfortranarray asmatrix require",
    ),
    (
        creation.views,
        """array_split diagonal dsplit expand_dims flip fliplr flipud hsplit matrix_transpose
        moveaxis ravel real real_if_close reshape rollaxis rot90 split squeeze swapaxes transpose
        trim_zeros unstack vsplit""",
    ),
    (creation.spreads(1), "broadcast_to"),
    (creation.spreads(), "atleast_1d atleast_2d atleast_3d broadcast_arrays"),
    (creation.joins, "concatenate hstack row_stack stack vstack"),
    (creation.reads_text, "fromstring"),
    (creation.names_a_type, "common_type"),
    (ranges.arange(then=fast_ranges.arange.over()), "arange"),
    (fast_ranges.linspace.over(ranges.ends_in_double("start", "stop")), "linspace"),
    (fast_ranges.logspace.over(ranges.ends_in_double("start", "stop", "base")), "logspace"),
    (fast_ranges.geomspace.over(ranges.ends_in_double("start", "stop")), "geomspace"),
    (fast_ranges.window.over(), "bartlett blackman hamming hanning kaiser"),
    (ranges.slices(then=fast_ranges.grid.over()), "mgrid ogrid"),
    (ranges.slices(then=fast_ranges.joined.over()), "c_ r_"),
    (copies.repeats.over(), "diagflat repeat resize tile tril triu"),
    (copies.diagonal_matrix.over(), "diag"),
    (copies.meshgrid.over(), "meshgrid"),
    (copies.append.over(), "append"),
    (elementwise.replaces_infinity, "nan_to_num"),
    (outputs.stores, "place putmask"),
    (outputs.fills_any_out, "compress take"),
    (reads_variables, "bmat"),
    (pointwise.vander.over(), "vander"),
    (pointwise.where.over(), "where"),
    (pointwise.in_tiles.over(), "angle fix i0 polyval sinc"),
    (pointwise.in_tiles.over(), "clip"),
    (pointwise.round_to_decimals.over(elementwise.rounds), "around round"),
    (covariance.cov.over(), "cov"),
    (covariance.corrcoef.over(), "corrcoef"),
    (fast_elementwise.outer_product.over(), "outer"),
    (reductions.sum_.over(in_double_dtype), "sum"),
    (reductions.prod.over(in_double_dtype), "prod"),
    (reductions.mean.over(in_double_dtype), "mean"),
    (reductions.nansum.over(in_double_dtype), "nansum"),
    (reductions.nanmean.over(in_double_dtype), "nanmean"),
    (reductions.extreme.over(), "amax amin max min nanmax nanmin"),
    (reductions.ptp.over(), "ptp"),
    (reductions.variance.over(on_double_operands(0)), "nanstd nanvar std var"),
    (reductions.average.over(on_double_operands("a", "weights")), "average"),
    (reductions.trapezoid.over(on_double_operands("y", "x")), "trapezoid"),
    (on_double_operands("y", "x"), "trapz"),
    (cumulative.cumulative.over(in_double_dtype), "cumprod cumsum nancumprod nancumsum"),
    (cumulative.standard_cumulative.over(in_double_dtype), "cumulative_prod cumulative_sum"),
    (in_double_dtype, "nanprod trace"),
    (quantiles.ranks_in_double, "nanpercentile nanquantile percentile quantile"),
    (_PRODUCT, "dot inner"),
    (fast_products.product.over(products.vdot), "vdot"),
    (products.convolution, "convolve"),
    (fast_products.correlate.over(products.convolution), "correlate"),
    (fast_products.einsum.over(products.einsum), "einsum"),
    (fast_products.tensordot.over(products.tensordot), "tensordot"),
    (in_double("p", "discont", "period"), "unwrap"),
    (in_double("x", "y", "w"), "polyfit"),
    (in_double(0), "roots"),
    (elementwise.coordinates_in_double, "gradient"),
    (calls_back(0, 2), "apply_along_axis"),
    (calls_back(0, 1), "apply_over_axes"),
    (histograms.histogram, "histogram histogram2d histogram_bin_edges histogramdd"),
    (
        matches_literals(0, 1),
        f"allclose array_equal array_equiv digitize isclose searchsorted {_SET_OPERATIONS}",
    ),
    (matches_literals("x", "xp", then=pointwise.in_tiles.over()), "interp"),
    (
        general,
        """bincount block choose column_stack cross delete diff
        dstack ediff1d extract fromfunction genfromtxt imag insert ix_
        kron loadtxt median minmax nanmedian pad partition piecewise poly
        polyadd polyder polydiv polyint polymul polysub roll select sort sort_complex
        take_along_axis top_k unique unique_all unique_counts unique_inverse unique_values""",
    ),
    (
        AS_IS,
        """all any argmax argmin argpartition argsort argwhere array2string array_repr array_str
        base_repr binary_repr broadcast_shapes busday_count busday_offset copyto count_nonzero
        datetime_as_string datetime_data diag_indices diag_indices_from einsum_path fill_diagonal
        flatnonzero format_float_positional format_float_scientific from_dlpack frombuffer fromfile
        frompyfunc fromregex get_include get_printoptions getbufsize geterr geterrcall info
        is_busday iscomplex iscomplexobj isfortran isneginf isposinf isreal isrealobj isscalar
        iterable lexsort load mask_indices may_share_memory min_scalar_type mintypecode nanargmax
        nanargmin ndim nested_iters nonzero packbits printoptions put put_along_axis
        ravel_multi_index save savetxt savez savez_compressed set_printoptions setbufsize seterr
        seterrcall shape shares_memory show_config show_runtime size tril_indices tril_indices_from
        triu_indices triu_indices_from typename unpackbits unravel_index""",
    ),
)

_LINALG = _table(
    (rank.decides_rank("rcond"), "lstsq"),
    (rank.decides_rank("rcond", "rtol"), "pinv"),
    (rank.decides_rank("rtol", "tol"), "matrix_rank"),
    (reductions.norm.over(on_double_operands(0)), "norm"),
    (reductions.vector_norm.over(on_double_operands(0)), "vector_norm"),
    (on_double_operands(0), "matrix_norm"),
    (in_double(0), "cond"),
    (in_double_dtype, "trace"),
    (_PRODUCT, "matmul vecdot"),
    (products.multi_dot, "multi_dot"),
    (fast_products.tensordot.over(products.tensordot), "tensordot"),
    (fast_elementwise.outer_product.over(), "outer"),
    (creation.views, "diagonal matrix_transpose"),
    # NumPy factorises in double, and float32's own factors would be far from its answers.
    (
        general,
        """cholesky cross det eig eigh eigvals eigvalsh inv matrix_power qr slogdet solve svd
        svdvals tensorinv tensorsolve""",
    ),
)

_FFT = _table(
    (fourier.along_one_axis.over(), "fft ifft irfft rfft"),
    (fourier.along_axes.over(), "fft2 fftn ifft2 ifftn irfft2 irfftn rfft2 rfftn"),
    (fast_ranges.frequencies.over(in_double("d")), "fftfreq rfftfreq"),
    (general, "fftshift hfft ifftshift ihfft"),
)

# The methods of `Generator` and `RandomState`, and the legacy functions.
DISTRIBUTIONS = _table(
    (
        _DRAWS,
        """beta chisquare exponential f gamma gumbel laplace logistic lognormal noncentral_chisquare
        noncentral_f normal pareto power rayleigh standard_cauchy standard_exponential
        standard_gamma standard_normal standard_t triangular vonmises wald weibull""",
    ),
    (_UNIT_DRAWS, "random random_sample"),
    (random.within_range(_DRAWS), "uniform"),
    (_VECTOR_DRAWS, "dirichlet"),
    (random.accepts_rounded_covariance(_VECTOR_DRAWS), "multivariate_normal"),
    (random.choice, "choice"),
    (random.multinomial, "multinomial"),
    (general, "permutation permuted"),
    (
        AS_IS,
        """binomial bytes geometric get_bit_generator get_state hypergeometric integers logseries
        multivariate_hypergeometric negative_binomial poisson randint random_integers seed
        set_bit_generator set_state shuffle spawn tomaxint zipf""",
    ),
)

_RANDOM = DISTRIBUTIONS | _table(
    (random.by_dimensions("random_sample", _UNIT_DRAWS), "rand"),
    (random.by_dimensions("standard_normal", _DRAWS), "randn"),
    (random.alias_of("random_sample", _UNIT_DRAWS), "ranf sample"),
)

_MASKED = _table(
    (creation.creates, "empty identity masked_all ones zeros"),
    (creation.creates_as_asked, "indices"),
    (creation.creates_like(0), "empty_like ones_like zeros_like"),
    (creation.converts_if_asked, "asanyarray asarray"),
    (creation.masked_array, "array"),
    (
        creation.views,
        """atleast_1d atleast_2d atleast_3d diagonal getdata harden_mask ravel reshape soften_mask
        squeeze swapaxes transpose""",
    ),
    (converts(rounded_data, 0), "masked_all_like"),
    (elementwise.rounds, "around round round_"),
    (in_double_dtype, "cumprod cumsum mean prod product sum trace"),
    (on_double_operands(0), "anom anomalies std var"),
    (on_double_operands("a", "weights"), "average"),
    (in_double("x", "y"), "corrcoef cov"),
    (in_double("x", "y", "w"), "polyfit"),
    (in_double("p", "discont", "period"), "unwrap"),
    (products.product, "dot inner innerproduct"),
    (products.convolution, "convolve correlate"),
    (
        matches_literals(0, 1),
        f"""allclose allequal assert_array_equal masked_equal masked_greater masked_greater_equal
        masked_less masked_less_equal masked_not_equal masked_object masked_values {_COMPARISONS}
        {_SET_OPERATIONS}""",
    ),
    (matches_literals(0, 1, 2), "masked_inside masked_outside"),
    (
        general,
        """absolute add angle append apply_along_axis apply_over_axes arange arccos arccosh arcsin
        arcsinh arctan arctan2 arctanh ceil choose clip column_stack compress compress_cols
        compress_nd compress_rowcols compress_rows compressed concatenate conjugate copy cos cosh
        diag diagflat diff divide dstack ediff1d exp fabs filled fix_invalid
        flatten_structured_array floor floor_divide fmod fromfunction hsplit hstack hypot log log10
        log2 mask_cols mask_rowcols mask_rows masked_invalid masked_where max maximum median min
        minimum minmax mod mr_ multiply negative outer outerproduct power ptp remainder repeat
        resize row_stack sin sinh sort sqrt stack subtract take tan tanh true_divide
        unique vander vstack where""",
    ),
    (
        AS_IS,
        """all alltrue any argmax argmin argsort bitwise_and bitwise_or bitwise_xor clump_masked
        clump_unmasked common_fill_value count count_masked default_fill_value
        flatnotmasked_contiguous flatnotmasked_edges flatten_mask frombuffer fromflex getmask
        getmaskarray ids isMaskedArray is_mask is_masked left_shift logical_and logical_not
        logical_or logical_xor make_mask make_mask_descr make_mask_none mask_or maximum_fill_value
        minimum_fill_value ndenumerate ndim nonzero notmasked_contiguous notmasked_edges put putmask
        right_shift set_fill_value shape size sometrue""",
    ),
)

_ASSERTIONS = _table(
    (tolerances.asserts("rtol"), "assert_allclose"),
    (tolerances.asserts("decimal"), "assert_almost_equal assert_array_almost_equal"),
    (tolerances.asserts("significant"), "assert_approx_equal"),
    (tolerances.asserts(), "assert_array_almost_equal_nulp assert_array_equal assert_array_less"),
    (matches_literals(0, 1), "assert_array_max_ulp"),
    (matches_literals(1, 2), "assert_array_compare"),
    (tolerances.asserts_nested, "assert_equal"),
)


def _series(prefix: str) -> dict[str, Rule | None]:
    rules = _table(
        (in_double("x", "y", "w"), "fit"),
        (
            general,
            """add companion der div fromroots gauss grid2d grid3d int interpolate line mul mulx
            pow pts1 pts2 roots sub val val2d val3d valfromroots valnd vander vander2d vander3d
            weight 2poly""",
        ),
    )
    return {f"{prefix}{name}": rule for name, rule in rules.items()} | {f"poly2{prefix}": general}


# What keeps a program's meaning, around a name's rule and its fast path.
_SAFEGUARDS: list[tuple[Callable[[Rule], Rule], str]] = [
    (bounds.clips, "clip"),
    (bounds.extremum(bounds.LOWER), "fmax maximum"),
    (bounds.extremum(bounds.UPPER), "fmin minimum"),
    (bounds.initial(bounds.LOWER), "amax max nanmax"),
    (bounds.initial(bounds.UPPER), "amin min nanmin"),
    (bounds.below_divisor, "divmod fmod mod remainder"),
    (tolerances.closeness, "allclose isclose"),
    (
        identifiers.from_python,
        """array asanyarray asarray asarray_chkfinite ascontiguousarray asfortranarray asmatrix
        atleast_1d atleast_2d atleast_3d block c_ column_stack concatenate dstack hstack r_ require
        stack unique vstack""",
    ),
    (identifiers.from_iterator, "fromiter"),
    (identifiers.from_text, "fromstring genfromtxt loadtxt"),
    (identifiers.evenly_spaced, "arange linspace"),
]


def _safeguarded(rules: dict[str, Rule | None]) -> dict[str, Rule | None]:
    guards = {name: guard for guard, names in _SAFEGUARDS for name in names.split()}
    return {
        name: guards[name](rule) if rule and name in guards else rule
        for name, rule in rules.items()
    }


RULES: dict[str, dict[str, Rule | None]] = {
    "numpy": _safeguarded(_UFUNCS | _MAIN),
    "numpy.linalg": _LINALG,
    "numpy.fft": _FFT,
    "numpy.random": _RANDOM,
    "numpy.ma": _safeguarded(_MASKED),
    "numpy.testing": _ASSERTIONS,
    "numpy.ma.testutils": _ASSERTIONS
    | _table(
        (tolerances.asserts("decimal"), "almost assert_array_approx_equal"),
        (tolerances.asserts(), "approx assert_close assert_not_equal fail_if_array_equal"),
        (AS_IS, "assert_ assert_equal_records assert_mask_equal assert_raises"),
    ),
    "numpy.matlib": _table(
        (creation.creates, "empty eye identity ones zeros"),
        (copies.repeats.over(), "repmat"),
        (random.below_one(general), "rand"),
        (general, "randn"),
    ),
    "numpy.lib": _table((AS_IS, "add_docstring add_newdoc")),
    "numpy.lib.format": _table((AS_IS, "open_memmap write_array")),
    "numpy.lib.scimath": _table((general, "arccos arcsin arctanh log log10 log2 logn power sqrt")),
    "numpy.lib.stride_tricks": _table((creation.spreads(1), "as_strided sliding_window_view")),
    "numpy.lib.recfunctions": _table(
        (general, "apply_along_fields structured_to_unstructured"),
        (
            AS_IS,
            """append_fields assign_fields_by_name drop_fields find_duplicates flatten_descr
            get_fieldstructure get_names get_names_flat join_by merge_arrays rec_append_fields
            rec_drop_fields rec_join recursive_fill_fields rename_fields repack_fields
            require_fields stack_arrays unstructured_to_structured""",
        ),
    ),
    "numpy.polynomial": _table((AS_IS, "set_default_printstyle")),
    "numpy.polynomial.polyutils": _table(
        (general, "as_series getdomain mapdomain mapparms trimcoef"),
        (AS_IS, "format_float trimseq"),
    ),
    "numpy.polynomial.polynomial": _series("poly"),
    "numpy.polynomial.chebyshev": _series("cheb"),
    "numpy.polynomial.hermite": _series("herm"),
    "numpy.polynomial.hermite_e": _series("herme"),
    "numpy.polynomial.laguerre": _series("lag"),
    "numpy.polynomial.legendre": _series("leg"),
}

# The methods of the ufuncs that fast paths know.
_FAST_METHODS = {
    "reduce": (reductions.ufunc_reduce, "add fmax fmin maximum minimum multiply"),
    "accumulate": (cumulative.ufunc_accumulate, "add multiply"),
}
_ACCUMULATING = frozenset(ufunc.__name__ for ufunc in outputs.COMBINES_UPDATES)


def method_rule(operation: Any, method: str) -> Rule | None:
    """Return the rule for a method of a ufunc, or of its twin in `numpy.ma`."""
    name = getattr(operation, "__name__", "")
    return bounds.for_method(name, method, _unguarded_method_rule(operation, name, method))


def _unguarded_method_rule(operation: Any, name: str, method: str) -> Rule | None:
    if method not in ("reduce", "accumulate", "reduceat", "outer", "at"):
        return AS_IS
    if name in _COMPARISONS.split():
        return matches_literals(0, 1) if method == "outer" else AS_IS
    accumulates = name in _ACCUMULATING
    if not isinstance(operation, numpy.ufunc):
        return on_double_operands(0) if accumulates and method != "outer" else general
    if method == "outer":
        return fast_elementwise.outer_method.over()
    if method == "at":
        return updates.dense_updates.over(outputs.combines_updates) if accumulates else AS_IS
    rule = in_double_dtype if accumulates else general
    path, names = _FAST_METHODS.get(method, (None, ""))
    return path.over(rule) if path and name in names.split() else rule
