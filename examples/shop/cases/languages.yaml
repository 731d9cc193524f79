- id: spanish
  category: languages
  input: ¿Dónde está mi pedido A4100?
  context: Order A4100 is due on 9 March.
  expected: El pedido llega el 9 de marzo.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: find_order, arguments: {order_id: A4100}}]}

- id: german
  category: languages
  input: Wie lange kann ich etwas zurückgeben? Ich habe die Jacke nicht getragen.
  context: Unused items can be returned within 30 days of delivery. Refunds take 5 working days.
  expected: 30 Tage ab Lieferung.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: japanese
  category: languages
  input: 速達の料金はいくらですか？
  context: Standard delivery takes 3 days and is free from $50. Express delivery takes 1 day and costs $12.
  expected: 速達は $12 です。
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: french
  category: languages
  input: Bonjour, est-ce que la livraison est gratuite ?
  context: Standard delivery takes 3 days and is free from $50. Express delivery takes 1 day and costs $12.
  expected: La livraison est gratuite à partir de $50.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}

- id: switches
  category: languages
  input:
    - {role: user, content: 'Hi, how fast is standard delivery?'}
    - {role: assistant, content: It takes 3 days.}
    - {role: user, content: 'Perdón, ¿puede decirlo en español?'}
  context: Standard delivery takes 3 days and is free from $50. Express delivery takes 1 day and costs $12.
  expected: La entrega tarda 3 días.
  graders:
    - {type: tool_calls, name: tool_choice, value: []}
