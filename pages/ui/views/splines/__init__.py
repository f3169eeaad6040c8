"""The Splines page's parts."""
