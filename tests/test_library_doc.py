"""docs/library.md runs, and says what the code says."""

import inspect
import re
from pathlib import Path

import pytest

import bayeslab as bl
from bayeslab.data.generators import NAMES
from bayeslab.inference.registry import METHODS

PAGE = (Path(__file__).parents[1] / "docs" / "library.md").read_text(encoding="utf-8")


def test_the_examples_run():
    examples, names = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), {}
    assert len(examples) == PAGE.count("```") / 2 > 0
    for example in examples:
        exec(example, names)


@pytest.mark.parametrize("name", sorted(set(bl.__all__) - {"InputError"}))
def test_every_public_function_is_shown_with_its_signature(name):
    signature = inspect.signature(getattr(bl, name))
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    assert f"`{name}{inspect.Signature(bare)}`".replace("'", '"') in PAGE


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_shown_with_its_options(method):
    options = re.search(rf'^\| `"{method}"` \|.*\|(.*)\|$', PAGE, re.MULTILINE)[1]
    assert tuple(re.findall(r"`(\w+)`", options)) == tuple(METHODS[method].options)


@pytest.mark.parametrize("name", NAMES)
def test_every_data_set_is_shown_with_its_usual_shape(name):
    row = re.search(rf'^\| `"{name}"` \|.*$', PAGE, re.MULTILINE)[0]
    shape = {key: float(value) for key, value in re.findall(r"`(\w+)=([\d.]+)`", row)}
    assert shape
    assert (bl.make_data(name, **shape).X == bl.make_data(name).X).all()
