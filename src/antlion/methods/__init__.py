"""The methods, one short file to a paper, and what turns a method into a stored detector."""

PAPERS = {"ssa-alo": "ssa_alo", "bilevel": "bilevel", "sca-ssa": "sca_ssa", "mleid": "mleid", "h3sc": "h3sc"}
METHODS = {"auto": "auto", **PAPERS}
"""Name -> the module here that defines its `METHOD`. A module is imported only when its method is used."""

DEFAULT_METHOD = "auto"
