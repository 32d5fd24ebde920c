"""The peer for the app's pages: three ordinary Plotly figures in Streamlit, with no inference at all."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

prior_sd = st.sidebar.slider("Prior sd", 0.1, 10.0, 3.0, 0.05, key="prior_sd")
seed = st.sidebar.number_input("Seed", 0, 2**32 - 1, 1, key="seed")
rng = np.random.default_rng(seed)
axis = np.linspace(-4, 4, 80)

for column in st.columns(3):
    slope = rng.normal(size=2)
    z = 1 / (1 + np.exp(-prior_sd * (slope[0] * axis + slope[1] * axis[:, None])))
    points = rng.normal(size=(2, 200))
    figure = go.Figure(
        [go.Contour(x=axis, y=axis, z=z), go.Scatter(x=points[0], y=points[1], mode="markers")]
    )
    for tilt in prior_sd * rng.normal(size=30) / 10:
        figure.add_trace(go.Scatter(x=[-4, 4], y=[-4 * tilt, 4 * tilt], mode="lines", showlegend=False))
    figure.update_layout(title=f"{prior_sd:g}")
    column.plotly_chart(figure)
