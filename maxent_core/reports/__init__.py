"""An analysis as a file: CSV, Markdown, LaTeX or HTML."""
