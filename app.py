"""BayesLab. Run with: streamlit run app.py"""

import streamlit as st

from bayeslab.ui import server

app = st.App(server.main, **server.parts())
