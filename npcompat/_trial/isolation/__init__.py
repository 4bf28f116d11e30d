"""Keeping a trial away from the user's files.

Every Python process of a trial loads these modules, under another package name, before anything
else. So they import only each other, relatively, and light parts of the standard library.
"""
