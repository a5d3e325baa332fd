"""The methods, declared as features, learned parts and scorers."""
