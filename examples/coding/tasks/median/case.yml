id: median
task: median
category: bug_fixes
input: >-
  median([1, 2, 3, 4]) gives 3. For an even count it should be the mean of the middle two.
