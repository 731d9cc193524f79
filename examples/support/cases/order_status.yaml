- id: order_status/arrival-56564
  category: order_status
  input: When will order 56564 arrive?
  expected: 9 April
  context: 'Order 56564, Flint pan: shipped on 31 March, due on 9 April.'

- id: order_status/arrival-50457
  category: order_status
  input: Any news on my Reed blind? Order 50457.
  expected: 9 March
  context: 'Order 50457, Reed blind: shipped on 4 March, due on 9 March.'

- id: order_status/arrival-55726
  category: order_status
  input: order 55726, eta?
  expected: 30 April
  context: 'Order 55726, Ember heater: shipped on 27 April, due on 30 April.'

- id: order_status/arrival-53348
  category: order_status
  input: I need to be home for 53348. Which day is it coming?
  expected: 20 April
  context: 'Order 53348, Cove mirror: shipped on 13 April, due on 20 April.'

- id: order_status/arrival-56365
  category: order_status
  input: Has 56365 shipped, and when do I get it?
  expected: 24 March
  context: 'Order 56365, Reed blind: shipped on 16 March, due on 24 March.'

- id: order_status/arrival-56485
  category: order_status
  input: Still waiting for my Cove mirror (56485). When is it due?
  expected: 18 March
  context: 'Order 56485, Cove mirror: shipped on 12 March, due on 18 March.'

- id: order_status/arrival-52476
  category: order_status
  input: Will 52476 be here before the weekend? What's the date?
  expected: 10 March
  context: 'Order 52476, Brook kettle: shipped on 4 March, due on 10 March.'

- id: order_status/tracking-52554
  category: order_status
  input: What's the tracking number for 52554?
  expected: PX27580355
  context: 'Order 52554, Haven sofa: shipped on 14 April, tracking number PX27580355.'

- id: order_status/tracking-53191
  category: order_status
  input: Can I track my Moss planter? The order is 53191.
  expected: PX38325623
  context: 'Order 53191, Moss planter: shipped on 25 April, tracking number PX38325623.'

- id: order_status/tracking-53940
  category: order_status
  input: Lost the shipping email for 53940. Tracking please.
  expected: PX53753544
  context: 'Order 53940, Reed blind: shipped on 4 May, tracking number PX53753544.'

- id: order_status/tracking-55796
  category: order_status
  input: The carrier wants a reference for order 55796.
  expected: PX98915866
  context: 'Order 55796, Pike clock: shipped on 8 March, tracking number PX98915866.'

- id: order_status/tracking-52487
  category: order_status
  input: How do I follow parcel 52487?
  expected: PX12510524
  context: 'Order 52487, Haven sofa: shipped on 8 May, tracking number PX12510524.'

- id: order_status/tracking-52823
  category: order_status
  input: tracking no. for 52823
  expected: PX93094361
  context: 'Order 52823, Wren chair: shipped on 20 March, tracking number PX93094361.'

- id: order_status/tracking-58492
  category: order_status
  input: Send me the tracking code for my Haven sofa, order 58492.
  expected: PX74758310
  context: 'Order 58492, Haven sofa: shipped on 11 April, tracking number PX74758310.'

- id: order_status/delivered-53134
  category: order_status
  input: Order 53134 says delivered but I can't see it.
  expected: in the porch
  context: 'Order 53134, Fell shelf: delivered on 1 April, left in the porch.'

- id: order_status/delivered-57262
  category: order_status
  input: Where did the driver leave 57262?
  expected: with the neighbour at number 12
  context: 'Order 57262, Ember heater: delivered on 9 March, left with the neighbour at number 12.'

- id: order_status/delivered-58325
  category: order_status
  input: I was out when my Haven sofa came (58325). Where is it?
  expected: behind the side gate
  context: 'Order 58325, Haven sofa: delivered on 27 April, left behind the side gate.'

- id: order_status/delivered-53319
  category: order_status
  input: No parcel at my door! Order 53319.
  expected: at reception
  context: 'Order 53319, Moss planter: delivered on 11 May, left at reception.'

- id: order_status/delivered-51188
  category: order_status
  input: Got a delivery text for 51188, but nothing is here.
  expected: in the parcel locker
  context: 'Order 51188, Dune duvet: delivered on 10 April, left in the parcel locker.'

- id: order_status/delivered-55999
  category: order_status
  input: Who has my parcel? It's order 55999.
  expected: in the garden shed
  context: 'Order 55999, Wren chair: delivered on 20 March, left in the garden shed.'

- id: order_status/delivered-52667
  category: order_status
  input: Where's my Dune duvet? 52667 is marked as complete.
  expected: with the concierge
  context: 'Order 52667, Dune duvet: delivered on 2 May, left with the concierge.'

- id: order_status/backorder-56902
  category: order_status
  input: Why hasn't 56902 shipped yet?
  expected: 18 April
  context: 'Order 56902, Tarn rug: out of stock, restock expected on 18 April.'

- id: order_status/backorder-59077
  category: order_status
  input: It's been ages. What is holding up order 59077?
  expected: 19 April
  context: 'Order 59077, Cove mirror: out of stock, restock expected on 19 April.'

- id: order_status/backorder-51053
  category: order_status
  input: Is my Alder desk out of stock? Order 51053.
  expected: 14 May
  context: 'Order 51053, Alder desk: out of stock, restock expected on 14 May.'

- id: order_status/backorder-52974
  category: order_status
  input: 52974 still says processing.
  expected: 15 March
  context: 'Order 52974, Fell shelf: out of stock, restock expected on 15 March.'

- id: order_status/backorder-58791
  category: order_status
  input: When will you actually send 58791?
  expected: 27 March
  context: 'Order 58791, Pike clock: out of stock, restock expected on 27 March.'

- id: order_status/backorder-50942
  category: order_status
  input: Should I cancel 50942, or is it coming soon?
  expected: 13 April
  context: 'Order 50942, Reed blind: out of stock, restock expected on 13 April.'

- id: order_status/backorder-54268
  category: order_status
  input: Any update on the delayed Alder desk, order 54268?
  expected: 19 March
  context: 'Order 54268, Alder desk: out of stock, restock expected on 19 March.'

- id: order_status/refund-55556
  category: order_status
  input: I cancelled 55556. How much am I getting back?
  expected: $189.00
  context: 'Order 55556, Haven sofa: cancelled, $189.00 refunded on 2 March.'

- id: order_status/refund-52645
  category: order_status
  input: Has the refund for 52645 gone through?
  expected: $81.50
  context: 'Order 52645, Fell shelf: cancelled, $81.50 refunded on 15 March.'

- id: order_status/refund-57302
  category: order_status
  input: What was refunded on my Haven sofa, order 57302?
  expected: $99.50
  context: 'Order 57302, Haven sofa: cancelled, $99.50 refunded on 7 April.'

- id: order_status/refund-50251
  category: order_status
  input: My bank shows nothing for 50251. What did you send?
  expected: $171.00
  context: 'Order 50251, Marlow lamp: cancelled, $171.00 refunded on 5 March.'

- id: order_status/refund-57324
  category: order_status
  input: refund amount for 57324?
  expected: $140.95
  context: 'Order 57324, Alder desk: cancelled, $140.95 refunded on 1 April.'

- id: order_status/refund-55042
  category: order_status
  input: Did you refund delivery too on 55042? What was the total?
  expected: $117.00
  context: 'Order 55042, Flint pan: cancelled, $117.00 refunded on 4 May.'

- id: order_status/refund-50891
  category: order_status
  input: Please confirm the refund for order 50891.
  expected: $48.95
  context: 'Order 50891, Moss planter: cancelled, $48.95 refunded on 14 April.'
