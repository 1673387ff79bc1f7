"""Each paper's experiment and its published figures. A file has the name of its method's, and defines `EXPERIMENT`."""
