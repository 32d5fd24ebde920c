"""From a link to a fit: link → `Settings` → `Dataset` → `Lab`. Nothing here knows about Streamlit."""
