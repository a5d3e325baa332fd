"""Ranks, CMC curves, mAP and intervals."""
