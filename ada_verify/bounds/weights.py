"""Private multiplicative weights on a universe of N points: its settings, and the records that it needs."""

from ada_verify.bounds.formula import Formula
from ada_verify.kernel.syntax import exp, floor, larger, log, reals, sqrt

n, k, N, a, b, C, alpha, beta, epsilon, delta = reals("n k N a b C alpha beta epsilon delta")

# With the accuracy a, the mechanism allows this many corrections.
weights_corrections = Formula([N, a], floor(2 * log(N) / a**2) + 1, [N >= 1, a > 0])

# Each of C corrections may spend this epsilon: the better of basic and of concentrated composition.
root_of_rho = sqrt(epsilon + log(1 / delta)) - sqrt(log(1 / delta))
epsilon_each = larger(epsilon / C, root_of_rho * sqrt(2 / C))
weights_scale = Formula(
    [n, epsilon, delta, C], 5 / (n * epsilon_each), [n > 0, epsilon > 0, delta > 0, delta < 1, C >= 1]
)

# Bounds the chance that, with noise of scale b, some answer is further than a from the sample mean.
weights_sample_failure = Formula([k, a, b], (3 * k + 1) * exp(-(a / (8 * b))), [k >= 0, a > 0, b > 0])

# These records suffice at a = alpha/2, epsilon = alpha/4 and delta = alpha beta/40.
weights_samples = Formula(
    [N, k, alpha, beta],
    1440 * sqrt(log(N) * log(40 / (alpha * beta))) * log(80 * k / (alpha * beta)) / alpha**3,
    [N >= 2, k >= 1, alpha > 0, alpha <= 1, beta > 0, beta <= 1],
)
