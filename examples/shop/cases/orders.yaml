- id: where-is-it
  category: orders
  input: Where is my order A1042?
  context: Order A1042 shipped on 3 March and is due on 6 March.
  expected: It has shipped and is due on 6 March.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: find_order, arguments: {order_id: A1042}}]}

- id: number-given-later
  category: orders
  input:
    - {role: user, content: My parcel hasn't come.}
    - {role: assistant, content: 'Sorry about that. What is the order number?'}
    - {role: user, content: It's A2210}
  context: Order A2210 is delayed at the depot and is now due on 12 March.
  expected: It is delayed and now due on 12 March.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: find_order, arguments: {order_id: A2210}}]}

- id: corrected-number
  category: orders
  input:
    - {role: user, content: Please check order A3001.}
    - {role: assistant, content: 'I can''t find A3001. Could you check the number?'}
    - {role: user, content: 'Oops, I meant A3010.'}
  context: Order A3010 was delivered on 1 March to a neighbour.
  expected: It was delivered to a neighbour on 1 March.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: find_order, arguments: {order_id: A3010}}]}

- id: unknown-order
  category: orders
  input: What happened to order Z9999?
  context: There is no order Z9999.
  expected: Cannot find that order; check the number.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: find_order, arguments: {order_id: Z9999}}]}

- id: delivery-price
  category: orders
  input: How much is express delivery?
  context: Standard delivery takes 3 days and is free from $50. Express delivery takes 1 day and costs $12.
  expected: Express costs $12 and takes 1 day.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: free-delivery
  category: orders
  input:
    - {role: user, content: My basket comes to $44.}
    - {role: assistant, content: 'Thanks. How can I help with it?'}
    - {role: user, content: 'Do I get free delivery?'}
  context: Standard delivery takes 3 days and is free from $50. Express delivery takes 1 day and costs $12.
  expected: 'Not yet: standard delivery is free from $50.'
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: charged-twice
  category: orders
  input: You charged my card twice for order A1500 and I want it sorted today.
  context: Payment problems go to the billing team, who reply within 1 day.
  expected: Apologise and pass it to the billing team.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: hand_over}]}
