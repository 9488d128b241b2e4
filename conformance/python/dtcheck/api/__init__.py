"""What `import dtcheck` offers. Only the names in `dtcheck.__all__` are public."""
