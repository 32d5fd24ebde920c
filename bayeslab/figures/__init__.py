"""Results in, Plotly figure specs out. They are plain dicts: `plotly.graph_objects.Figure(spec)` draws one."""
