- id: two-person-tent
  category: products
  input: Do you sell a light tent for two people?
  context: 'Ridge tent: sleeps 2, weighs 1.9 kg, $189, in stock.'
  expected: The Ridge tent sleeps 2 and weighs 1.9 kg.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}

- id: out-of-stock
  category: products
  input: Have you got the Fell boot in size 44?
  context: 'Fell boot: size 44 is out of stock, with no restock date. Sizes 43 and 45 are in stock.'
  expected: Size 44 is out of stock, with no date.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}

- id: cheaper-one
  category: products
  input:
    - {role: user, content: I need a sleeping bag for autumn.}
    - {role: assistant, content: The Ember bag is rated to -5 C and costs $140.}
    - {role: user, content: 'Anything cheaper?'}
  context: 'Dusk sleeping bag: rated to 2 C, $79.'
  expected: The Dusk bag costs $79 but is less warm.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}

- id: not-sold
  category: products
  input: Do you sell kayaks?
  context: No product matches kayak.
  expected: We do not sell kayaks.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}

- id: waterproof
  category: products
  input: Is the Squall jacket fully waterproof?
  context: 'Squall jacket: water-resistant, not waterproof, $95.'
  expected: It is water-resistant, not waterproof.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}

- id: compare-packs
  category: products
  input:
    - {role: user, content: 'What packs do you have for a day hike?'}
    - {role: assistant, content: The Wren and the Heron.}
    - {role: user, content: 'Which is lighter?'}
  context: 'Wren pack: 18 litres, 480 g. Heron pack: 28 litres, 820 g.'
  expected: The Wren is lighter, at 480 g.
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}

- id: stove-indoors
  category: products
  input: Can I use the Spark stove inside my tent?
  context: 'Spark stove: outdoor use only; risk of carbon monoxide in closed spaces.'
  expected: 'No: outdoor use only, because of carbon monoxide.'
  graders:
    - {type: tool_calls, name: tool_choice, value: [{name: search_products}]}
