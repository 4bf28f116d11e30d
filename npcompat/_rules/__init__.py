"""What must happen when float64 is off. `_wrap.table` gives each NumPy name its rule."""
