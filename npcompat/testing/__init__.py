"""`numpy.testing` behind the float64 switch."""

from npcompat import _exports, _mirror

_mirror.mirror(__name__, own=_exports.OWN_TESTING_NAMES)
