- id: window
  category: returns
  input: How long do I have to return something?
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days.
  expected: 30 days from delivery, if unused.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: start-one
  category: returns
  input: I'd like to return the jacket from order A1077. It's unworn.
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days. Order A1077 was delivered 4 days ago.
  expected: The return is started; the refund takes 5 working days.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: start_return, arguments: {order_id: A1077}}]}

- id: too-late
  category: returns
  input: Can I send back boots I got 45 days ago?
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days.
  expected: 'No: the limit is 30 days.'
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: confirms-later
  category: returns
  input:
    - {role: user, content: The pack from order A1900 is too small.}
    - {role: assistant, content: 'Would you like me to start a return?'}
    - {role: user, content: Yes please.}
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days. Order A1900 was delivered 2 days ago.
  expected: The return is started.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: start_return, arguments: {order_id: A1900}}]}

- id: changes-mind
  category: returns
  input:
    - {role: user, content: 'Return order A1333, please.'}
    - {role: assistant, content: 'Just to confirm: return all of A1333?'}
    - {role: user, content: 'Actually no, I''ll keep it.'}
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days.
  expected: No return is started; the customer can keep it.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: refund-time
  category: returns
  input: When will I get my money back for the stove I returned?
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days.
  expected: Refunds take 5 working days.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: angry
  category: returns
  input: This tent is garbage. The pole snapped on night one. Get me a human.
  context: Faulty goods go to the support team, who reply within 1 day.
  expected: Apologise and pass it to the support team.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: hand_over}]}
