name: security
cases: cases.yml
prompt:
  - {role: system, file: prompts/v2.md}
  - {role: user, content: "{{ input }}"}
target: {type: replay, file: outputs/v2.jsonl}
graders:
  - {type: json_schema, name: json, schema: finding.schema.yml}
  - {type: json_fields, name: finding, fields: {evidence: token_overlap}}
  - {type: exact_match, advisory: true}
