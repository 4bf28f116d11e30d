# mypy: ignore-errors
# ruff: noqa
# fmt: off

from typing import Any, Literal

from numpy import floating, integer
from numpy.fft import (
    fft as fft, fft2 as fft2, fftn as fftn, fftshift as fftshift, hfft as hfft, ifft as ifft,
    ifft2 as ifft2, ifftn as ifftn, ifftshift as ifftshift, ihfft as ihfft, irfft as irfft,
    irfft2 as irfft2, irfftn as irfftn, rfft as rfft, rfft2 as rfft2, rfftn as rfftn
)
from numpy.typing import ArrayLike, DTypeLike, NDArray

def fftfreq(
    n: int | integer[Any], d: ArrayLike = 1.0, device: Literal["cpu"] | None = None,
    *, dtype: DTypeLike | None = None,
) -> NDArray[floating[Any]]: ...
def rfftfreq(
    n: int | integer[Any], d: ArrayLike = 1.0, device: Literal["cpu"] | None = None,
    *, dtype: DTypeLike | None = None,
) -> NDArray[floating[Any]]: ...
