"""The rigid workloads, and each engine's way of running them. `rigid.py` is the command."""
