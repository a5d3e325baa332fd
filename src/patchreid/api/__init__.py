"""The Python API: fit, save, load, score and search, outside the workflow."""
