id: paginate
task: paginate
category: bug_fixes
input: >-
  The last page is lost when it is not full. Fix page_count.
