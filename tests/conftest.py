from bayeslab import runtime

runtime.keep_compiled_code()  # The tests that count compilations also count loads from this cache.
