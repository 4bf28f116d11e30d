"""A program's answers, by value: printed text, files, plotted data and variables."""
