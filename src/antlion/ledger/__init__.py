"""A tamper-evident log of incidents on each gateway, and the chain on which gateways share them."""
