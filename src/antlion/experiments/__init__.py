"""Repeated, fair runs of methods: comparisons, and the papers' own experiments."""
