"""Results in, Plotly figure specs out. They are plain dicts, which `go.Figure` can show in a notebook."""
