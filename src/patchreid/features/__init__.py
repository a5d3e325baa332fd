"""Patch grids and descriptors."""
