"""What the model is told about the data: overview, search, samples and definitions."""
