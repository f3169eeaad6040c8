"""The Inspect page's parts."""
