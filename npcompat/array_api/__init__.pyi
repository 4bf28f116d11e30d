# mypy: ignore-errors
# ruff: noqa
# fmt: off

# On both sides of the star: mypy keeps a name's first binding, pyright its last.
from npcompat.array_api import (
    fft as fft, linalg as linalg
)
from npcompat.array_api._elementwise import (
    acosh as acosh, clip as clip, expm1 as expm1, floor_divide as floor_divide, pow as pow,
    sign as sign, tanh as tanh
)
from npcompat.array_api._functions import (
    argsort as argsort, astype as astype, finfo as finfo, repeat as repeat, searchsorted as searchsorted,
    sort as sort
)
from numpy import *
from npcompat.array_api import (
    fft as fft, linalg as linalg
)
from npcompat.array_api._elementwise import (
    acosh as acosh, clip as clip, expm1 as expm1, floor_divide as floor_divide, pow as pow,
    sign as sign, tanh as tanh
)
from npcompat.array_api._functions import (
    argsort as argsort, astype as astype, finfo as finfo, repeat as repeat, searchsorted as searchsorted,
    sort as sort
)

# The standard's other names, spelt out for editors that do not follow the star.
from numpy import (
    __array_api_version__ as __array_api_version__,
    __array_namespace_info__ as __array_namespace_info__, abs as abs, acos as acos, add as add,
    all as all, any as any, arange as arange, argmax as argmax, argmin as argmin,
    asarray as asarray, asin as asin, asinh as asinh, atan as atan,
    atan2 as atan2, atanh as atanh, bitwise_and as bitwise_and,
    bitwise_invert as bitwise_invert, bitwise_left_shift as bitwise_left_shift,
    bitwise_or as bitwise_or, bitwise_right_shift as bitwise_right_shift,
    bitwise_xor as bitwise_xor, bool as bool, broadcast_arrays as broadcast_arrays,
    broadcast_shapes as broadcast_shapes, broadcast_to as broadcast_to, can_cast as can_cast,
    ceil as ceil, complex128 as complex128, complex64 as complex64, concat as concat,
    conj as conj, copysign as copysign, cos as cos, cosh as cosh,
    count_nonzero as count_nonzero, cumulative_prod as cumulative_prod,
    cumulative_sum as cumulative_sum, diff as diff, divide as divide, e as e, empty as empty,
    empty_like as empty_like, equal as equal, exp as exp, expand_dims as expand_dims,
    eye as eye, flip as flip, float32 as float32, float64 as float64, floor as floor,
    from_dlpack as from_dlpack, full as full, full_like as full_like, greater as greater,
    greater_equal as greater_equal, hypot as hypot, iinfo as iinfo, imag as imag, inf as inf,
    int16 as int16, int32 as int32, int64 as int64, int8 as int8, isdtype as isdtype,
    isfinite as isfinite, isin as isin, isinf as isinf, isnan as isnan, less as less,
    less_equal as less_equal, linspace as linspace, log as log, log10 as log10, log1p as log1p,
    log2 as log2, logaddexp as logaddexp, logical_and as logical_and,
    logical_not as logical_not, logical_or as logical_or, logical_xor as logical_xor,
    matmul as matmul, matrix_transpose as matrix_transpose, max as max, maximum as maximum,
    mean as mean, meshgrid as meshgrid, min as min, minimum as minimum, moveaxis as moveaxis,
    multiply as multiply, nan as nan, negative as negative, newaxis as newaxis,
    nextafter as nextafter, nonzero as nonzero, not_equal as not_equal, ones as ones,
    ones_like as ones_like, permute_dims as permute_dims, pi as pi, positive as positive,
    prod as prod, real as real, reciprocal as reciprocal, remainder as remainder,
    reshape as reshape, result_type as result_type, roll as roll, round as round,
    signbit as signbit, sin as sin, sinh as sinh, sqrt as sqrt, square as square,
    squeeze as squeeze, stack as stack, std as std, subtract as subtract, sum as sum,
    take as take, take_along_axis as take_along_axis, tan as tan, tensordot as tensordot,
    tile as tile, tril as tril, triu as triu, trunc as trunc, uint16 as uint16,
    uint32 as uint32, uint64 as uint64, uint8 as uint8, unique_all as unique_all,
    unique_counts as unique_counts, unique_inverse as unique_inverse,
    unique_values as unique_values, unstack as unstack, var as var, vecdot as vecdot,
    where as where, zeros as zeros, zeros_like as zeros_like
)
