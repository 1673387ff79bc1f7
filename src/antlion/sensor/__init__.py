"""The sensor: learn a network without labels, watch it, and raise incidents."""
