"""`numpy.exceptions` behind the float64 switch."""

from npcompat import _mirror

_mirror.mirror(__name__)
