"""What each kind of NumPy function does when float64 is off. `_wrap.table` assigns them."""
