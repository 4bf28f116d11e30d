# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

# On both sides of the star: mypy keeps a name's first binding, pyright its last.
from npcompat import (
    char as char, ctypeslib as ctypeslib, dtypes as dtypes, emath as emath,
    exceptions as exceptions, f2py as f2py, fft as fft, lib as lib, linalg as linalg, ma as ma,
    matlib as matlib, polynomial as polynomial, random as random, rec as rec,
    strings as strings, testing as testing, typing as typing, version as version
)
from numpy import *
from npcompat import (
    char as char, ctypeslib as ctypeslib, dtypes as dtypes, emath as emath,
    exceptions as exceptions, f2py as f2py, fft as fft, lib as lib, linalg as linalg, ma as ma,
    matlib as matlib, polynomial as polynomial, random as random, rec as rec,
    strings as strings, testing as testing, typing as typing, version as version
)
from numpy import (
    False_ as False_, ScalarType as ScalarType, True_ as True_,
    __array_api_version__ as __array_api_version__,
    __array_namespace_info__ as __array_namespace_info__, __version__ as __version__,
    abs as abs, absolute as absolute, acos as acos, acosh as acosh, add as add, all as all,
    allclose as allclose, amax as amax, amin as amin, angle as angle, any as any,
    append as append, apply_along_axis as apply_along_axis, apply_over_axes as apply_over_axes,
    arange as arange, arccos as arccos, arccosh as arccosh, arcsin as arcsin,
    arcsinh as arcsinh, arctan as arctan, arctan2 as arctan2, arctanh as arctanh,
    argmax as argmax, argmin as argmin, argpartition as argpartition, argsort as argsort,
    argwhere as argwhere, around as around, array as array, array2string as array2string,
    array_equal as array_equal, array_equiv as array_equiv, array_repr as array_repr,
    array_split as array_split, array_str as array_str, asanyarray as asanyarray,
    asarray as asarray, asarray_chkfinite as asarray_chkfinite,
    ascontiguousarray as ascontiguousarray, asfortranarray as asfortranarray, asin as asin,
    asinh as asinh, asmatrix as asmatrix, astype as astype, atan as atan, atan2 as atan2,
    atanh as atanh, atleast_1d as atleast_1d, atleast_2d as atleast_2d,
    atleast_3d as atleast_3d, average as average, bartlett as bartlett, base_repr as base_repr,
    binary_repr as binary_repr, bincount as bincount, bitwise_and as bitwise_and,
    bitwise_count as bitwise_count, bitwise_invert as bitwise_invert,
    bitwise_left_shift as bitwise_left_shift, bitwise_not as bitwise_not,
    bitwise_or as bitwise_or, bitwise_right_shift as bitwise_right_shift,
    bitwise_xor as bitwise_xor, blackman as blackman, block as block, bmat as bmat,
    bool as bool, bool_ as bool_, broadcast as broadcast, broadcast_arrays as broadcast_arrays,
    broadcast_shapes as broadcast_shapes, broadcast_to as broadcast_to,
    busday_count as busday_count, busday_offset as busday_offset,
    busdaycalendar as busdaycalendar, byte as byte, bytes_ as bytes_, c_ as c_,
    can_cast as can_cast, cbrt as cbrt, cdouble as cdouble, ceil as ceil,
    character as character, choose as choose, clip as clip, clongdouble as clongdouble,
    column_stack as column_stack, common_type as common_type, complex128 as complex128,
    complex256 as complex256, complex64 as complex64, complexfloating as complexfloating,
    compress as compress, concat as concat, concatenate as concatenate, conj as conj,
    conjugate as conjugate, convolve as convolve, copy as copy, copysign as copysign,
    copyto as copyto, core as core, corrcoef as corrcoef, correlate as correlate, cos as cos,
    cosh as cosh, count_nonzero as count_nonzero, cov as cov, cross as cross,
    csingle as csingle, cumprod as cumprod, cumsum as cumsum,
    cumulative_prod as cumulative_prod, cumulative_sum as cumulative_sum,
    datetime64 as datetime64, datetime_as_string as datetime_as_string,
    datetime_data as datetime_data, deg2rad as deg2rad, degrees as degrees, delete as delete,
    diag as diag, diag_indices as diag_indices, diag_indices_from as diag_indices_from,
    diagflat as diagflat, diagonal as diagonal, diff as diff, digitize as digitize,
    divide as divide, divmod as divmod, dot as dot, double as double, dsplit as dsplit,
    dstack as dstack, dtype as dtype, e as e, ediff1d as ediff1d, einsum as einsum,
    einsum_path as einsum_path, empty as empty, empty_like as empty_like, equal as equal,
    errstate as errstate, euler_gamma as euler_gamma, exp as exp, exp2 as exp2,
    expand_dims as expand_dims, expm1 as expm1, extract as extract, eye as eye, fabs as fabs,
    fill_diagonal as fill_diagonal, finfo as finfo, fix as fix, flatiter as flatiter,
    flatnonzero as flatnonzero, flexible as flexible, flip as flip, fliplr as fliplr,
    flipud as flipud, float128 as float128, float16 as float16, float32 as float32,
    float64 as float64, float_power as float_power, floating as floating, floor as floor,
    floor_divide as floor_divide, fmax as fmax, fmin as fmin, fmod as fmod,
    format_float_positional as format_float_positional,
    format_float_scientific as format_float_scientific, frexp as frexp,
    from_dlpack as from_dlpack, frombuffer as frombuffer, fromfile as fromfile,
    fromfunction as fromfunction, fromiter as fromiter, frompyfunc as frompyfunc,
    fromregex as fromregex, fromstring as fromstring, full as full, full_like as full_like,
    gcd as gcd, generic as generic, genfromtxt as genfromtxt, geomspace as geomspace,
    get_include as get_include, get_printoptions as get_printoptions, getbufsize as getbufsize,
    geterr as geterr, geterrcall as geterrcall, gradient as gradient, greater as greater,
    greater_equal as greater_equal, half as half, hamming as hamming, hanning as hanning,
    heaviside as heaviside, histogram as histogram, histogram2d as histogram2d,
    histogram_bin_edges as histogram_bin_edges, histogramdd as histogramdd, hsplit as hsplit,
    hstack as hstack, hypot as hypot, i0 as i0, identity as identity, iinfo as iinfo,
    imag as imag, index_exp as index_exp, indices as indices, inexact as inexact, inf as inf,
    info as info, inner as inner, insert as insert, int16 as int16, int32 as int32,
    int64 as int64, int8 as int8, int_ as int_, intc as intc, integer as integer,
    interp as interp, intersect1d as intersect1d, intp as intp, invert as invert,
    is_busday as is_busday, isclose as isclose, iscomplex as iscomplex,
    iscomplexobj as iscomplexobj, isdtype as isdtype, isfinite as isfinite,
    isfortran as isfortran, isin as isin, isinf as isinf, isnan as isnan, isnat as isnat,
    isneginf as isneginf, isposinf as isposinf, isreal as isreal, isrealobj as isrealobj,
    isscalar as isscalar, issubdtype as issubdtype, iterable as iterable, ix_ as ix_,
    kaiser as kaiser, kron as kron, lcm as lcm, ldexp as ldexp, left_shift as left_shift,
    less as less, less_equal as less_equal, lexsort as lexsort, linspace as linspace,
    little_endian as little_endian, load as load, loadtxt as loadtxt, log as log,
    log10 as log10, log1p as log1p, log2 as log2, logaddexp as logaddexp,
    logaddexp2 as logaddexp2, logical_and as logical_and, logical_not as logical_not,
    logical_or as logical_or, logical_xor as logical_xor, logspace as logspace, long as long,
    longdouble as longdouble, longlong as longlong, mask_indices as mask_indices,
    matmul as matmul, matrix as matrix, matrix_transpose as matrix_transpose, max as max,
    maximum as maximum, may_share_memory as may_share_memory, mean as mean, median as median,
    memmap as memmap, meshgrid as meshgrid, mgrid as mgrid, min as min,
    min_scalar_type as min_scalar_type, minimum as minimum, mintypecode as mintypecode,
    mod as mod, modf as modf, moveaxis as moveaxis, multiply as multiply, nan as nan,
    nan_to_num as nan_to_num, nanargmax as nanargmax, nanargmin as nanargmin,
    nancumprod as nancumprod, nancumsum as nancumsum, nanmax as nanmax, nanmean as nanmean,
    nanmedian as nanmedian, nanmin as nanmin, nanpercentile as nanpercentile,
    nanprod as nanprod, nanquantile as nanquantile, nanstd as nanstd, nansum as nansum,
    nanvar as nanvar, ndarray as ndarray, ndenumerate as ndenumerate, ndim as ndim,
    ndindex as ndindex, nditer as nditer, negative as negative, nested_iters as nested_iters,
    newaxis as newaxis, nextafter as nextafter, nonzero as nonzero, not_equal as not_equal,
    number as number, object_ as object_, ogrid as ogrid, ones as ones, ones_like as ones_like,
    outer as outer, packbits as packbits, pad as pad, partition as partition,
    percentile as percentile, permute_dims as permute_dims, pi as pi, piecewise as piecewise,
    place as place, poly as poly, poly1d as poly1d, polyadd as polyadd, polyder as polyder,
    polydiv as polydiv, polyfit as polyfit, polyint as polyint, polymul as polymul,
    polysub as polysub, polyval as polyval, positive as positive, pow as pow, power as power,
    printoptions as printoptions, prod as prod, promote_types as promote_types, ptp as ptp,
    put as put, put_along_axis as put_along_axis, putmask as putmask, quantile as quantile,
    r_ as r_, rad2deg as rad2deg, radians as radians, ravel as ravel,
    ravel_multi_index as ravel_multi_index, real as real, real_if_close as real_if_close,
    recarray as recarray, reciprocal as reciprocal, record as record, remainder as remainder,
    repeat as repeat, require as require, reshape as reshape, resize as resize,
    result_type as result_type, right_shift as right_shift, rint as rint, roll as roll,
    rollaxis as rollaxis, roots as roots, rot90 as rot90, round as round, s_ as s_,
    save as save, savetxt as savetxt, savez as savez, savez_compressed as savez_compressed,
    sctypeDict as sctypeDict, searchsorted as searchsorted, select as select,
    set_printoptions as set_printoptions, setbufsize as setbufsize, setdiff1d as setdiff1d,
    seterr as seterr, seterrcall as seterrcall, setxor1d as setxor1d, shape as shape,
    shares_memory as shares_memory, short as short, show_config as show_config,
    show_runtime as show_runtime, sign as sign, signbit as signbit,
    signedinteger as signedinteger, sin as sin, sinc as sinc, single as single, sinh as sinh,
    size as size, sort as sort, sort_complex as sort_complex, spacing as spacing,
    split as split, sqrt as sqrt, square as square, squeeze as squeeze, stack as stack,
    std as std, str_ as str_, subtract as subtract, sum as sum, swapaxes as swapaxes,
    take as take, take_along_axis as take_along_axis, tan as tan, tanh as tanh,
    tensordot as tensordot, test as test, tile as tile, timedelta64 as timedelta64,
    trace as trace, transpose as transpose, trapezoid as trapezoid, tri as tri, tril as tril,
    tril_indices as tril_indices, tril_indices_from as tril_indices_from,
    trim_zeros as trim_zeros, triu as triu, triu_indices as triu_indices,
    triu_indices_from as triu_indices_from, true_divide as true_divide, trunc as trunc,
    typecodes as typecodes, typename as typename, ubyte as ubyte, ufunc as ufunc, uint as uint,
    uint16 as uint16, uint32 as uint32, uint64 as uint64, uint8 as uint8, uintc as uintc,
    uintp as uintp, ulong as ulong, ulonglong as ulonglong, union1d as union1d,
    unique as unique, unique_all as unique_all, unique_counts as unique_counts,
    unique_inverse as unique_inverse, unique_values as unique_values, unpackbits as unpackbits,
    unravel_index as unravel_index, unsignedinteger as unsignedinteger, unstack as unstack,
    unwrap as unwrap, ushort as ushort, vander as vander, var as var, vdot as vdot,
    vecdot as vecdot, vectorize as vectorize, void as void, vsplit as vsplit, vstack as vstack,
    where as where, zeros as zeros, zeros_like as zeros_like
)
from npcompat._policy import (
    allow_float64 as allow_float64, bind_policy as bind_policy,
    is_allow_float64 as is_allow_float64, set_allow_float64 as set_allow_float64
)
from npcompat._narrow import (
    narrow as narrow
)
from npcompat._dtypes.canonical import (
    canonicalize_dtype as canonicalize_dtype, default_complex_type as default_complex_type,
    default_float_type as default_float_type
)
from npcompat._rules.identifiers import (
    PrecisionWarning as PrecisionWarning
)
from npcompat._size import (
    Size as Size, volume as volume
)
from npcompat._interop import (
    frameworks as frameworks, itemsize as itemsize, nbytes as nbytes, nptype as nptype,
    register_framework as register_framework, to_framework as to_framework,
    to_framework_dtype as to_framework_dtype, to_numpy as to_numpy,
    to_numpy_dtype as to_numpy_dtype
)
from npcompat._instrument import (
    instrument as instrument, load_ipython_extension as load_ipython_extension,
    trace_float64 as trace_float64, unload_ipython_extension as unload_ipython_extension
)
from npcompat import (
    array_api as array_api
)
import numpy as _numpy
bfloat16: type[_numpy.generic]
float8_e3m4: type[_numpy.generic]
float8_e4m3: type[_numpy.generic]
float8_e4m3b11fnuz: type[_numpy.generic]
float8_e4m3fn: type[_numpy.generic]
float8_e4m3fnuz: type[_numpy.generic]
float8_e5m2: type[_numpy.generic]
float8_e5m2fnuz: type[_numpy.generic]
float8_e5m3fnu: type[_numpy.generic]
float8_e8m0fnu: type[_numpy.generic]
float_ = _numpy.float64
complex_ = _numpy.complex128
string_ = _numpy.bytes_
unicode_ = _numpy.str_

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy import (
        in1d as in1d, matvec as matvec, minmax as minmax, row_stack as row_stack, top_k as top_k,
        trapz as trapz, vecmat as vecmat
    )
