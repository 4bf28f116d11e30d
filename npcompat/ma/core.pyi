# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.ma.core import *
from numpy.ma.core import (
    MAError as MAError, MaskError as MaskError, MaskType as MaskType,
    MaskedArray as MaskedArray, MaskedArrayFutureWarning as MaskedArrayFutureWarning,
    MaskedConstant as MaskedConstant, MaskedIterator as MaskedIterator, abs as abs,
    absolute as absolute, add as add, all as all, allclose as allclose, allequal as allequal,
    alltrue as alltrue, amax as amax, amin as amin, angle as angle, anom as anom,
    anomalies as anomalies, any as any, append as append, arange as arange, arccos as arccos,
    arccosh as arccosh, arcsin as arcsin, arcsinh as arcsinh, arctan as arctan,
    arctan2 as arctan2, arctanh as arctanh, argmax as argmax, argmin as argmin,
    argsort as argsort, around as around, array as array, asanyarray as asanyarray,
    asarray as asarray, bitwise_and as bitwise_and, bitwise_or as bitwise_or,
    bitwise_xor as bitwise_xor, bool_ as bool_, ceil as ceil, choose as choose, clip as clip,
    common_fill_value as common_fill_value, compress as compress, compressed as compressed,
    concatenate as concatenate, conjugate as conjugate, convolve as convolve, copy as copy,
    correlate as correlate, cos as cos, cosh as cosh, count as count, cumprod as cumprod,
    cumsum as cumsum, default_fill_value as default_fill_value,
    default_filler as default_filler, diag as diag, diagonal as diagonal, diff as diff,
    divide as divide, doc_note as doc_note, dot as dot, empty as empty,
    empty_like as empty_like, equal as equal, exp as exp, expand_dims as expand_dims,
    fabs as fabs, filled as filled, fix_invalid as fix_invalid, flatten_mask as flatten_mask,
    flatten_structured_array as flatten_structured_array, floor as floor,
    floor_divide as floor_divide, fmod as fmod, frombuffer as frombuffer, fromfile as fromfile,
    fromflex as fromflex, fromfunction as fromfunction, get_data as get_data,
    get_fill_value as get_fill_value, get_mask as get_mask,
    get_masked_subclass as get_masked_subclass, getdata as getdata, getmask as getmask,
    getmaskarray as getmaskarray, greater as greater, greater_equal as greater_equal,
    harden_mask as harden_mask, hypot as hypot, identity as identity, ids as ids,
    indices as indices, inner as inner, innerproduct as innerproduct, isMA as isMA,
    isMaskedArray as isMaskedArray, is_mask as is_mask, is_masked as is_masked,
    is_string_or_list_of_strings as is_string_or_list_of_strings, isarray as isarray,
    left_shift as left_shift, less as less, less_equal as less_equal, log as log,
    log10 as log10, log2 as log2, logical_and as logical_and, logical_not as logical_not,
    logical_or as logical_or, logical_xor as logical_xor, make_mask as make_mask,
    make_mask_descr as make_mask_descr, make_mask_none as make_mask_none, mask_or as mask_or,
    masked as masked, masked_array as masked_array, masked_equal as masked_equal,
    masked_greater as masked_greater, masked_greater_equal as masked_greater_equal,
    masked_inside as masked_inside, masked_invalid as masked_invalid,
    masked_less as masked_less, masked_less_equal as masked_less_equal,
    masked_not_equal as masked_not_equal, masked_object as masked_object,
    masked_outside as masked_outside, masked_print_option as masked_print_option,
    masked_singleton as masked_singleton, masked_values as masked_values,
    masked_where as masked_where, max as max, max_filler as max_filler, max_val as max_val,
    maximum as maximum, maximum_fill_value as maximum_fill_value, mean as mean, min as min,
    min_filler as min_filler, min_val as min_val, minimum as minimum,
    minimum_fill_value as minimum_fill_value, mod as mod, multiply as multiply, mvoid as mvoid,
    ndim as ndim, negative as negative, nomask as nomask, nonzero as nonzero,
    not_equal as not_equal, ones as ones, ones_like as ones_like, outer as outer,
    outerproduct as outerproduct, power as power, prod as prod, product as product, ptp as ptp,
    put as put, putmask as putmask, ravel as ravel, remainder as remainder, repeat as repeat,
    reshape as reshape, resize as resize, right_shift as right_shift, round as round,
    round_ as round_, scalar_dtype as scalar_dtype, set_fill_value as set_fill_value,
    shape as shape, shrink_mask as shrink_mask, sin as sin, sinh as sinh, size as size,
    soften_mask as soften_mask, sometrue as sometrue, sort as sort, sqrt as sqrt,
    squeeze as squeeze, std as std, subtract as subtract, sum as sum, swapaxes as swapaxes,
    take as take, tan as tan, tanh as tanh, trace as trace, transpose as transpose,
    true_divide as true_divide, ufunc_domain as ufunc_domain, ufunc_fills as ufunc_fills,
    v as v, var as var, where as where, zeros as zeros, zeros_like as zeros_like
)

# Only some versions of NumPy have these. Type checkers get the right ones from the
# star, and skip this branch. Jedi does not follow the star fully, and reads it.
import sys
if sys.platform == "editor":
    from numpy.ma.core import (
        assert_array_equal as assert_array_equal, get_object_signature as get_object_signature,
        minmax as minmax
    )
