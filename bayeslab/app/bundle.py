"""The browser's code as single files: for a page that must load in one request, or open from disk."""

import json
import posixpath
import re
from base64 import b64encode
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from bayeslab.app.figures import palette

STATIC = Path(__file__).with_name("static")
_PLOTLY = Path(find_spec("plotly").origin).with_name("package_data")  # type: ignore[arg-type, union-attr]
_STREAMLIT = Path(find_spec("streamlit").origin).with_name("static") / "static"  # type: ignore[arg-type, union-attr]
_IMPORT = re.compile(r'^import (?:(\{.*\}) from )?"(\.[\w./-]+\.js)";$', re.M)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.M)
_KATEX_NOTICE = (
    "/*! KaTeX and its fonts. Copyright (c) 2013-2020 Khan Academy and other contributors. "
    "MIT License: https://github.com/KaTeX/KaTeX/blob/main/LICENSE */\n"
)
_WRAPPERS = re.compile(r'(: this, )\(\) => \{(\s*"use strict";var Plotly=)\(\(\)=>\{(.*)\}(\)\);\s*)$', re.S)
_MODULES = re.compile(r"(\.register\(\[(?:[\w$]+\(\),){18})(?:[\w$]+\(\),?){20,}\]\)")
_UNUSED_FONTS = re.compile("Fraktur|Script|SansSerif|Typewriter")


def palette_module() -> str:
    return f"export const DARK = {json.dumps(palette.DARK)};"


@cache
def script(entry: str) -> str:
    """A module of `static` and all that it imports, as one classic script. Modules do not load from disk."""
    done: dict[str, str] = {}

    def imported(by: str, line: re.Match[str]) -> str:
        add(name := posixpath.normpath(f"{by}/../{line[2]}"))
        return f'const {line[1].replace(" as ", ": ")} = modules["{name}"];' if line[1] else ""

    def add(name: str) -> None:
        if name not in done:
            text = palette_module() if name == "palette.js" else (STATIC / name).read_text("utf-8")
            body = _EXPORT.sub("", _IMPORT.sub(partial(imported, name), text))
            body = body.replace("import.meta.url", "here")
            names = ", ".join(_EXPORT.findall(text))
            done[name] = f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {names} }};\n}})();\n'

    add(entry)
    start = '(() => {\n"use strict";\nconst modules = {}, here = document.currentScript.src;\n'
    return f"{start}{''.join(done.values())}}})();\n"


def plotly_script() -> str:
    """Plotly, with two changes that halve its time to start. It still works if an upgrade defeats them.

    A browser compiles a function in brackets while it downloads, but an arrow function only when it is run.
    And its modules after the eighteenth draw maps, 3-D scenes and other charts that no view has.
    """
    text = (_PLOTLY / "plotly.min.js").read_text("utf-8")
    text = _WRAPPERS.sub(r"\1(function () {\2(function(){\3})\4", text, count=1)
    return _MODULES.sub(r"\1])", text, count=1)


@cache
def katex_script() -> str:
    """The KaTeX that draws Streamlit's own formulas, as a classic script that defines `katex`.

    It opens a chunk that goes on with other code. The chunk named katex is another version, without styles.
    """
    (file,) = _STREAMLIT.glob("js/rehype-katex.*.js")
    chunk = file.read_text("utf-8")
    body, name = re.findall(r"(var \w+=class .*?(\w+)=\{version:`.*?LineNode:\w+\}\};)", chunk, re.S)[0]
    return f'{_KATEX_NOTICE}globalThis.katex = (() => {{"use strict";{body}return {name}}})();\n'


@cache
def katex_styles() -> str:
    """KaTeX's rules, with the fonts inside. A Streamlit page has them already."""
    (file,) = _STREAMLIT.glob("css/index.*.css")
    rules = re.findall(r"[^{}]+\{[^{}]*\}", file.read_text("utf-8"))
    kept = [rule for rule in rules if "katex" in rule.lower()]
    kept = [rule for rule in kept if not (rule.startswith("@font-face") and _UNUSED_FONTS.search(rule[:99]))]

    def inside(link: re.Match[str]) -> str:
        return f"url(data:font/woff2;base64,{b64encode((_STREAMLIT / link[1]).read_bytes()).decode()})"

    return _KATEX_NOTICE + re.sub(r"url\(\.\./(media/[\w.-]+)\)", inside, "".join(kept))
