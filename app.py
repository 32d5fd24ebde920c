"""BayesLab. Run with: streamlit run app.py"""

import os

os.environ.setdefault("JAX_PLATFORMS", "cpu")  # Before JAX loads, or it would claim most of any GPU.

import streamlit as st

import pages
from bayeslab.app import server

app = st.App(server.main, **server.parts(pages.LECTURE))
