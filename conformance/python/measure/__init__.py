"""Correct and faulty composite kernels, which measure `check_function` with `shapes`."""
