"""Scenes whose right answers are known, and a translator for each engine. `accuracy.py` runs them."""
