"""`npcompat compare`: whether a program survives float32, and where it stops surviving."""
