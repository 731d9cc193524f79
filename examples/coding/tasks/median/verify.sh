#!/bin/sh
cd repo && python3 - <<'END'
from stats import median

assert median([4, 1, 3, 2]) == 2.5, "wrong for an even count"
assert median([3, 1, 2]) == 2, "wrong for an odd count"
END
