"""Checks that `dtcheck bench` gives each stock adapter the speed of a direct call."""
