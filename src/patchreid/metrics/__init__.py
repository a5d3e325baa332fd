"""Projections and learned similarities."""
