"""Results in, Plotly figures out. They need no dashboard: in a notebook, call `.show()`."""
