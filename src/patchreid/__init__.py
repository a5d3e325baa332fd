"""Patch-based person re-identification."""
