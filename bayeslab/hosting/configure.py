"""The app for any ASGI server, with Streamlit's options."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit import config
from streamlit.web import bootstrap

from bayeslab.app import lecture, server

_PACKAGE = Path(__file__).parents[1]


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from (
            _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
        )


def create_app(options: Mapping[str, Any] | None = None) -> st.App:
    """The app for any ASGI server, run from any folder. `options` are Streamlit's, such as "server.port".

    They outrank Streamlit's environment variables, which outrank the project's config.toml.
    """
    files = (folder / ".streamlit" / "config.toml" for folder in (_PACKAGE, _PACKAGE.parent))
    chosen = dict(_flattened(tomllib.loads(next(filter(Path.exists, files)).read_text(encoding="utf-8"))))
    for key, option in config._config_options_template.items():
        if option.env_var in os.environ and not option.sensitive:
            text = os.environ[option.env_var]
            chosen[key] = (
                text.lower() in ("1", "true")
                if option.type is bool
                else int(text)
                if option.type is int
                else text
            )
    bootstrap.load_config_options(
        {key.replace(".", "_"): value for key, value in {**chosen, **(options or {})}.items()}
    )
    return st.App(server.main, **server.parts(lecture.current()))
