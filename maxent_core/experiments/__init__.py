"""What takes many fits, or keeps them: the run store, grids, significance and tuning."""
