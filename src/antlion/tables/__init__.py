"""Tables: reading them, auditing them for leaks, splitting and scaling them."""
