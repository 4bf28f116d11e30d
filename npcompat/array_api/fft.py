"""The standard's Fourier transforms. They agree with NumPy's, so these are `npcompat.fft`'s."""

from npcompat import _mirror

_mirror.mirror(__name__, source="numpy.fft")
