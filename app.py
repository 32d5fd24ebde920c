"""BayesLab. Run with: streamlit run app.py"""

import streamlit as st

import pages
from bayeslab.app import server

app = st.App(server.main, **server.parts(pages.LECTURE))
