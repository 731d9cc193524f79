id: slugify
task: slugify
category: bug_fixes
input: >-
  slugify("Hello,  World!") should give "hello-world". Drop punctuation and repeated dashes.
