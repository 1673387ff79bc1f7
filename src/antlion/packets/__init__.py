"""Captures: read, decode and write them, always in batches."""
