"""Reads results files: sweeps, parts of them, their statistics, and single cases."""
