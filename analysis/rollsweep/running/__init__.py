"""Runs a sweep from Python: the config as text, the process, and what its end means."""
