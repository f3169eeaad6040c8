"""What takes many fits: grids, tuning and suspect labels."""
