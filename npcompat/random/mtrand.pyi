# Written by tools/generate_stubs.py; do not edit.
# mypy: ignore-errors
# ruff: noqa
# fmt: off

from numpy.random.mtrand import *
from numpy.random.mtrand import (
    RandomState as RandomState, beta as beta, binomial as binomial, bytes as bytes,
    chisquare as chisquare, choice as choice, dirichlet as dirichlet,
    exponential as exponential, f as f, gamma as gamma, geometric as geometric,
    get_bit_generator as get_bit_generator, get_state as get_state, gumbel as gumbel,
    hypergeometric as hypergeometric, laplace as laplace, logistic as logistic,
    lognormal as lognormal, logseries as logseries, multinomial as multinomial,
    multivariate_normal as multivariate_normal, negative_binomial as negative_binomial,
    noncentral_chisquare as noncentral_chisquare, noncentral_f as noncentral_f,
    normal as normal, pareto as pareto, permutation as permutation, poisson as poisson,
    power as power, rand as rand, randint as randint, randn as randn, random as random,
    random_integers as random_integers, random_sample as random_sample, ranf as ranf,
    rayleigh as rayleigh, sample as sample, seed as seed,
    set_bit_generator as set_bit_generator, set_state as set_state, shuffle as shuffle,
    standard_cauchy as standard_cauchy, standard_exponential as standard_exponential,
    standard_gamma as standard_gamma, standard_normal as standard_normal,
    standard_t as standard_t, triangular as triangular, uniform as uniform,
    vonmises as vonmises, wald as wald, weibull as weibull, zipf as zipf
)
