- id: long_context/notice-period
  category: long_context
  input: How much notice do I have to give to close our trade account?
  expected: 45 days
  graders:
  - type: contains
    ignore_case: true
  context: &terms |
    Trade account terms
    1. These terms apply to every order placed through a trade account.
    2. An account is opened after two trade references and proof of registration have been checked.
    3. The first order must be worth at least $750 before tax. Later orders have no minimum.
    4. Prices are those on the trade list on the day that the order is confirmed.
    5. A quotation stands for 21 days unless it says otherwise.
    6. Orders over $5,000 earn a discount of 8%. Orders over $15,000 earn 12%.
    7. Discounts do not apply to clearance stock, delivery or assembly.
    8. Invoices are due 30 days after their date.
    9. An overdue invoice bears interest of 1.5% a month.
    10. The seller may pause deliveries while any invoice is more than 14 days overdue.
    11. Goods remain the seller's until they are paid for in full.
    12. Risk passes to the buyer when the goods are unloaded.
    13. Stock items leave the warehouse within 5 working days.
    14. Made-to-order items leave within 10 weeks, and cannot be cancelled once cutting has begun.
    15. Delivery is to the ground floor. Carrying upstairs is quoted separately.
    16. A delivery that fails because nobody is there is charged at $85.
    17. The buyer must count the cartons on arrival and note any shortage on the delivery note.
    18. Damage in transit must be reported within 72 hours, with photographs.
    19. Unwanted stock items may be returned unopened, less a restocking fee of 15%.
    20. Goods in commercial use are warranted for 18 months.
    21. The warranty does not cover fading, ordinary wear, or indoor goods that were kept outdoors.
    22. The seller may choose to repair, replace or refund faulty goods.
    23. The buyer may use the seller's photographs only to sell the seller's goods.
    24. Goods may not be resold on an online marketplace without written consent.
    25. Samples are lent for 10 days and invoiced if they are not returned.
    26. Neither side is liable for a delay caused by flood, fire, strike or a closed port.
    27. The seller's liability for an order is limited to the price of that order.
    28. Each side keeps the other's prices and customer lists confidential.
    29. The buyer may not transfer the account to another business.
    30. The seller may change these terms by giving 60 days' notice.
    31. Either side may close the account by giving 45 days' notice in writing.
    32. Orders confirmed before the account closes are still delivered and invoiced.
    33. A dispute goes to mediation before either side goes to court.
    34. For hotels, clause 8 is replaced: invoices are due 50 days after their date.

- id: long_context/first-order
  category: long_context
  input: Is there a minimum for our first order?
  expected: $750
  graders:
  - type: contains
    ignore_case: true
  context: *terms

- id: long_context/restocking-fee
  category: long_context
  input: What does it cost to send back unopened stock?
  expected: 15%
  graders:
  - type: contains
    ignore_case: true
  context: *terms

- id: long_context/hotel-payment
  category: long_context
  input: We're a hotel. When are our invoices due?
  expected: 50 days
  graders:
  - type: contains
    ignore_case: true
  context: *terms

- id: long_context/invoice-total
  category: long_context
  input: What was the final total of INV-2123?
  expected: '1840'
  graders:
  - type: number
  context: &statement |
    Statement for Harbour House Hotel
    2026-01-09 INV-2101 Loom throws, $500, paid
    2026-01-11 INV-2102 Alder desks, $300, paid
    2026-01-15 INV-2103 Tarn rugs, $260, paid
    2026-01-17 INV-2104 Loom throws, $340, paid
    2026-01-22 INV-2105 Tarn rugs, $290, paid
    2026-01-24 INV-2106 Marlow lamps, $1,200, paid
    2026-01-30 INV-2107 Tarn rugs, $430, paid
    2026-02-05 INV-2108 Loom throws, $270, paid
    2026-02-07 INV-2109 Marlow lamps, $680, paid
    2026-02-13 INV-2110 Fell shelves, $460, paid
    2026-02-18 INV-2111 Alder desks, $480, paid
    2026-02-24 INV-2112 Wren chairs, $900, paid
    2026-02-26 INV-2113 Ember heaters, $600, paid
    2026-02-28 INV-2114 Marlow lamps, $280, paid
    2026-03-06 INV-2115 Cove mirrors, $640, paid
    2026-03-12 INV-2116 Ember heaters, $1,210, paid
    2026-03-17 INV-2117 Ember heaters, $1,280, paid
    2026-03-21 INV-2118 Wren chairs, $750, paid
    2026-03-24 INV-2119 Fell shelves, $320, paid
    2026-03-30 INV-2120 Ember heaters, $1,380, paid
    2026-04-04 INV-2121 Alder desks, $850, paid
    2026-04-06 INV-2122 Loom throws, $1,430, paid
    2026-04-09 INV-2123 Wren chairs, $1,260, paid
    2026-04-14 INV-2124 Marlow lamps, $1,190, paid
    2026-04-16 INV-2125 Ember heaters, $920, paid
    2026-04-20 INV-2126 Cove mirrors, $1,390, paid
    2026-04-22 INV-2127 Fell shelves, $350, paid
    2026-04-27 INV-2128 Marlow lamps, $280, paid
    2026-05-01 INV-2129 Fell shelves, $1,260, paid
    2026-05-06 INV-2130 Marlow lamps, $1,000, paid
    2026-05-11 INV-2131 Wren chairs, $1,020, paid
    2026-05-17 INV-2132 Cove mirrors, $410, overdue
    2026-05-19 INV-2133 Fell shelves, $670, paid
    2026-05-22 INV-2134 Loom throws, $750, paid
    2026-05-27 INV-2135 Alder desks, $1,390, paid
    2026-05-30 INV-2136 Loom throws, $1,260, paid
    2026-06-05 INV-2137 Wren chairs, $830, paid
    2026-06-10 INV-2138 Loom throws, $830, paid
    2026-06-14 INV-2139 Tarn rugs, $1,090, paid
    2026-06-17 INV-2140 Wren chairs, $330, paid
    Correction: INV-2123 left out the cost of assembly, and was reissued for $1,840.
    Credit note CN-311 for $95 covers a mirror that arrived cracked.

- id: long_context/overdue-invoice
  category: long_context
  input: Which of our invoices is overdue?
  expected: INV-2132
  graders:
  - type: contains
    ignore_case: true
  context: *statement

- id: long_context/credit-note
  category: long_context
  input: How much were we credited for the cracked mirror?
  expected: '95'
  graders:
  - type: number
  context: *statement

- id: long_context/year-total
  category: long_context
  input: What do all the invoices add up to, after the correction?
  expected: '31660'
  graders:
  - type: number
  context: *statement

- id: long_context/delivery-address
  category: long_context
  input: Which address is my sofa going to?
  expected: 27 Quarry Road
  graders:
  - type: contains
    ignore_case: true
  context: &thread |
    2 May, customer: I've ordered the Haven sofa in slate, order 58214. When will it come?
    2 May, shop: It is booked for 14 May, to 8 Mill Lane.
    4 May, customer: The sample looks darker than it did online. Is moss still available?
    4 May, shop: Moss is sold out until July. We have oat and rust in stock.
    5 May, customer: Rust, then. No, wait, let me ask my partner.
    6 May, customer: We've settled on oat. Please change the order.
    6 May, shop: Changed to oat. That moves the delivery to 19 May.
    9 May, customer: Will it fit through a door that is 76 cm wide?
    9 May, shop: Yes, with the legs off. The crew will refit them.
    11 May, customer: Our move has been brought forward. From the 15th we are at 27 Quarry Road.
    11 May, shop: The address is updated. Is there parking?
    12 May, customer: Only at the back. The gate code is 6093.
    12 May, shop: Noted for the crew.
    16 May, shop: We're sorry: the van for the 19th has broken down. Would 21 or 23 May suit you?
    16 May, customer: That is the second delay. I'm away on the 21st.
    17 May, shop: Booked for 23 May. We have refunded the $49 delivery charge.
    18 May, customer: Can you take the old sofa away too?
    18 May, shop: Yes, for $35, paid on the day.
    19 May, customer: Leave it, a friend wants it. Please ring when you're half an hour away.
    19 May, shop: We will.

- id: long_context/sofa-colour
  category: long_context
  input: Which colour did we end up with?
  expected: oat
  graders:
  - type: contains
    ignore_case: true
  context: *thread

- id: long_context/delivery-date
  category: long_context
  input: Remind me when the sofa is coming?
  expected: 23 May
  graders:
  - type: contains
    ignore_case: true
  context: *thread

- id: long_context/gate-code
  category: long_context
  input: Did I give you the gate code? Which one?
  expected: '6093'
  graders:
  - type: contains
    ignore_case: true
  context: *thread
