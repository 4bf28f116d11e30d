"""`npcompat compare`: whether a program gives the same answers in float32, and if not, why."""
