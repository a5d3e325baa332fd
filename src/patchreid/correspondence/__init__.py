"""Correspondence structures: links, boosting and assignment (Shen et al. 2015)."""
