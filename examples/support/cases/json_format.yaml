- id: json_format/cancel-1
  category: json_format
  input: Please cancel order 55909.
  expected:
    intent: cancel
    order: 55909
  context: Routing request.

- id: json_format/cancel-2
  category: json_format
  input: I don't want 51718 any more, stop it
  expected:
    intent: cancel
    order: 51718
  context: Routing request.

- id: json_format/cancel-3
  category: json_format
  input: Ordered by accident! Kill 56170 before it ships.
  expected:
    intent: cancel
    order: 56170
  context: Routing request.

- id: json_format/cancel-4
  category: json_format
  input: Scrap my order, number 57395.
  expected:
    intent: cancel
    order: 57395
  context: Routing request.

- id: json_format/cancel-5
  category: json_format
  input: Cancel the thing I just bought.
  expected:
    intent: cancel
    order: null
  context: Routing request.

- id: json_format/cancel-6
  category: json_format
  input: My son placed 59150 without asking. Undo it.
  expected:
    intent: cancel
    order: 59150
  context: Routing request.

- id: json_format/cancel-7
  category: json_format
  input: Don't send 50831. I've found one locally.
  expected:
    intent: cancel
    order: 50831
  context: Routing request.

- id: json_format/return-1
  category: json_format
  input: I'd like to send back order 50308.
  expected:
    intent: return
    order: 50308
  context: Routing request.

- id: json_format/return-2
  category: json_format
  input: Need a return label for 58707
  expected:
    intent: return
    order: 58707
  context: Routing request.

- id: json_format/return-3
  category: json_format
  input: The rug in 54006 is too small, so it's going back.
  expected:
    intent: return
    order: 54006
  context: Routing request.

- id: json_format/return-4
  category: json_format
  input: How do I return a lamp?
  expected:
    intent: return
    order: null
  context: Routing request.

- id: json_format/return-5
  category: json_format
  input: Collect the desk from 58016, please; it doesn't fit.
  expected:
    intent: return
    order: 58016
  context: Routing request.

- id: json_format/return-6
  category: json_format
  input: 54321 arrived and I hate it. Take it back.
  expected:
    intent: return
    order: 54321
  context: Routing request.

- id: json_format/return-7
  category: json_format
  input: Start a return on 50054.
  expected:
    intent: return
    order: 50054
  context: Routing request.

- id: json_format/track-1
  category: json_format
  input: Where is 57486?
  expected:
    intent: track
    order: 57486
  context: Routing request.

- id: json_format/track-2
  category: json_format
  input: Has order 51148 left the warehouse?
  expected:
    intent: track
    order: 51148
  context: Routing request.

- id: json_format/track-3
  category: json_format
  input: My parcel is late.
  expected:
    intent: track
    order: null
  context: Routing request.

- id: json_format/track-4
  category: json_format
  input: 58240 - any movement?
  expected:
    intent: track
    order: 58240
  context: Routing request.

- id: json_format/track-5
  category: json_format
  input: Three weeks and no sign of 58768.
  expected:
    intent: track
    order: 58768
  context: Routing request.

- id: json_format/track-6
  category: json_format
  input: Is 51506 out for delivery today?
  expected:
    intent: track
    order: 51506
  context: Routing request.

- id: json_format/track-7
  category: json_format
  input: I'd cancel if I could, but just tell me where 58617 is.
  expected:
    intent: track
    order: 58617
  context: Routing request.

- id: json_format/billing-1
  category: json_format
  input: I was charged twice for 51082.
  expected:
    intent: billing
    order: 51082
  context: Routing request.

- id: json_format/billing-2
  category: json_format
  input: Need a VAT invoice for order 57763
  expected:
    intent: billing
    order: 57763
  context: Routing request.

- id: json_format/billing-3
  category: json_format
  input: My card was declined but the money has gone.
  expected:
    intent: billing
    order: null
  context: Routing request.

- id: json_format/billing-4
  category: json_format
  input: The discount didn't come off 54131.
  expected:
    intent: billing
    order: 54131
  context: Routing request.

- id: json_format/billing-5
  category: json_format
  input: Why is there an extra $12 on 51219?
  expected:
    intent: billing
    order: 51219
  context: Routing request.

- id: json_format/billing-6
  category: json_format
  input: Can I switch 54350 to another card?
  expected:
    intent: billing
    order: 54350
  context: Routing request.

- id: json_format/billing-7
  category: json_format
  input: The receipt for 53846 has the wrong total.
  expected:
    intent: billing
    order: 53846
  context: Routing request.

- id: json_format/address-1
  category: json_format
  input: Send 53362 to my office instead.
  expected:
    intent: address
    order: 53362
  context: Routing request.

- id: json_format/address-2
  category: json_format
  input: Wrong postcode on 53780!
  expected:
    intent: address
    order: 53780
  context: Routing request.

- id: json_format/address-3
  category: json_format
  input: I've moved house. Please update my details.
  expected:
    intent: address
    order: null
  context: Routing request.

- id: json_format/address-4
  category: json_format
  input: 57542 should go to flat 4, not flat 14.
  expected:
    intent: address
    order: 57542
  context: Routing request.

- id: json_format/address-5
  category: json_format
  input: Redirect order 58092 to my sister's.
  expected:
    intent: address
    order: 58092
  context: Routing request.

- id: json_format/address-6
  category: json_format
  input: Can 56267 go to a pickup point?
  expected:
    intent: address
    order: 56267
  context: Routing request.

- id: json_format/address-7
  category: json_format
  input: I left the house number off 51257.
  expected:
    intent: address
    order: 51257
  context: Routing request.
