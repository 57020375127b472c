"""What the manual defines, in NumPy, for the benchmarks and the tests to check against.

It uses nothing of Lanefold's or of ml_dtypes'. A code is an item's bits, as a uint64, and a value
is a float64, so integer inputs must be under 2^53.
"""
