"""The machinery that puts pages on a screen: settings and links, boards, figures, and the Streamlit shell."""
