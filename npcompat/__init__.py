"""NumPy with a float64 switch."""

from npcompat._policy import allow_float64, bind_policy, is_allow_float64, set_allow_float64

__all__ = ["allow_float64", "bind_policy", "is_allow_float64", "set_allow_float64"]
