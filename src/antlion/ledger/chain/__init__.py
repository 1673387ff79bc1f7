"""Sharing over Ethereum JSON-RPC. web3 and Vyper load only when a chain is reached, so the rest works without them."""
