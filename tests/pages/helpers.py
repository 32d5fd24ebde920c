from urllib.parse import parse_qsl

from bayeslab.app.boards.cache import MB, Cache
from bayeslab.app.lab import Lab
from bayeslab.app.links import read_link
from pages import PAGES

CACHE = Cache(200 * MB)
LECTURE = [page for page in PAGES.values() if page.uses_shared_data]


def lab_at(query=""):
    settings, problems = read_link(dict(parse_qsl(query, keep_blank_values=True)))
    assert not problems
    return Lab(settings, CACHE)


def shown_at(link):
    page, _, query = link.partition("?")
    lab = lab_at(query)
    return PAGES[page].view(lab.settings.view).draw(lab)
