#!/bin/sh
cd repo && python3 - <<'END'
from pages import page, page_count

assert page_count(range(11), 5) == 3, "loses the last page"
assert page_count(range(10), 5) == 2, "adds an empty page"
assert page([1, 2, 3], 2, 2) == [3], "page() has changed"
END
