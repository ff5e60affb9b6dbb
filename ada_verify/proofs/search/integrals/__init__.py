"""Integrals with no closed form and no variables, enclosed between two numbers.

`pieces` cuts the line where the integrand changes form. `enclosures` has the kernel bound each stretch.
Near infinity or a singularity, `margins` compares the integrand with a power, using the bounds of `sizes`.
"""
