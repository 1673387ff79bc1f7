"""Feature sets: from batches of packets to rows."""

FEATURE_SETS = {"packets": "Packets", "damped": "Damped", "behaviour": "Behaviour", "flows": "Flows"}
"""A module here -> its `Extractor`."""
