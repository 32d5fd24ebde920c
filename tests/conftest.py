import pages
from bayeslab import runtime
from bayeslab.app import lecture

runtime.keep_compiled_code()  # The tests that count compilations also count loads from this cache.
lecture.teach(pages.LECTURE)
