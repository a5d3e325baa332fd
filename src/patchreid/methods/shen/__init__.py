"""Shen et al. 2015: patches matched under a learned correspondence structure."""
