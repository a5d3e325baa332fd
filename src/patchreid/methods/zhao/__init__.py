"""Zhao et al. 2013: patch matching weighted by salience."""
