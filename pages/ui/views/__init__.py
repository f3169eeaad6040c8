"""Each page's own parts. They don't import each other."""
