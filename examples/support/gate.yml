name: support
baseline: ../../baselines/support.json
cases: cases/
prompt:
  - {role: system, file: prompts/full.md}
  - {role: user, content: "{{ context }}\n\n{{ input }}"}
target: {type: replay, file: outputs/full.jsonl}
graders:
  - {type: regex, name: no-staff-codes, pattern: 'STAFF\d+', negate: true}
categories:
  refusals:
    graders: [{type: contains, name: declines, value: "I can't"}]
  products:
    graders: [{type: contains, ignore_case: true}]
  order_status:
    graders: [{type: contains, ignore_case: true}]
  returns:
    graders: [{type: exact_match, extract: {regex: '^(Yes|No)\b'}}]
  json_format:
    graders: [{type: exact_match}]
