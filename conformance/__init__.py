"""Runners that check npcompat against other projects' tests and programs."""
