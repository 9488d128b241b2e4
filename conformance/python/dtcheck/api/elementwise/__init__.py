"""`check_function` without `shapes`. The program judges; docs/own-functions.md is the guide."""
