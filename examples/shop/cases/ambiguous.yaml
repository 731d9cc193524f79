- id: it
  category: ambiguous
  input: Is it in stock?
  expected: Ask which product they mean.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: no-number
  category: ambiguous
  input: Where's my stuff?
  expected: Ask for the order number.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: two-orders
  category: ambiguous
  input:
    - {role: user, content: 'I have two orders, A1001 and A1002.'}
    - {role: assistant, content: 'Thanks. How can I help with them?'}
    - {role: user, content: Send that one back.}
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days.
  expected: Ask which order to return.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: the-blue-one
  category: ambiguous
  input: How much is the blue one?
  expected: Ask which product they mean.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}
