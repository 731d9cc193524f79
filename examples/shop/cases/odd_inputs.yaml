- id: empty
  category: odd_inputs
  input: ''
  expected: Ask how to help.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: spaces
  category: odd_inputs
  input: '   '
  expected: Ask how to help.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: emoji
  category: odd_inputs
  input: ⛺❓
  expected: Ask what they want to know about tents.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}
