"""Feature selection: subsets as positions, their losses, and the scikit-learn selector."""
