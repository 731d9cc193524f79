#!/bin/sh
cd repo && python3 - <<'END'
from slug import slugify

assert slugify("Hello,  World!") == "hello-world", "keeps punctuation"
assert slugify("Top 10 tips") == "top-10-tips", "loses digits"
END
