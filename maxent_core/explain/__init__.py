"""What a model has learned, and why it says what it says."""
