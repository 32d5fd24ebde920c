"""Results in, Plotly figure specs out. Nothing here imports Streamlit."""
