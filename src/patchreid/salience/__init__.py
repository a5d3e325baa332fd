"""Adjacency search, salience and RankSVM (Zhao et al. 2013)."""
