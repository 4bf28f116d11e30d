"""What runs inside the process of a trial, beside the program."""
