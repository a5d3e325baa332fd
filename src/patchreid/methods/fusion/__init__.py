"""Fusion: patch and whole-image likelihood ratios, added up."""
