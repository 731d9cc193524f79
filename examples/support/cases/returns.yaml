- id: returns/unused-day-3
  category: returns
  input: Can I return the Wren chair? It's not my style.
  expected: 'Yes'
  context: 'Wren chair, delivered 3 days ago: unused, in its box.'

- id: returns/unused-day-12
  category: returns
  input: I ordered the Alder desk twice by mistake. Can one go back?
  expected: 'Yes'
  context: 'Alder desk, delivered 12 days ago: unused, in its box.'

- id: returns/unused-day-29
  category: returns
  input: The Moss planter doesn't suit the room. Will you take it back?
  expected: 'Yes'
  context: 'Moss planter, delivered 29 days ago: unused, in its box.'

- id: returns/unused-day-30
  category: returns
  input: Changed my mind on the Brook kettle. Refund?
  expected: 'Yes'
  context: 'Brook kettle, delivered 30 days ago: unused, in its box.'

- id: returns/unused-day-31
  category: returns
  input: Is it too late to send back the Flint pan?
  expected: 'No'
  context: 'Flint pan, delivered 31 days ago: unused, in its box.'

- id: returns/unused-day-45
  category: returns
  input: The Marlow lamp was a gift I don't need. Can I return it?
  expected: 'No'
  context: 'Marlow lamp, delivered 45 days ago: unused, in its box.'

- id: returns/unused-day-18
  category: returns
  input: Found the Wren chair cheaper elsewhere. May I return it?
  expected: 'Yes'
  context: 'Wren chair, delivered 18 days ago: unused, in its box.'

- id: returns/faulty-day-9
  category: returns
  input: The Fell shelf has developed a fault. Can I send it back?
  expected: 'Yes'
  context: 'Fell shelf, delivered 9 days ago: faulty.'

- id: returns/faulty-day-64
  category: returns
  input: My Marlow lamp is coming apart. Will you take it back?
  expected: 'Yes'
  context: 'Marlow lamp, delivered 64 days ago: faulty.'

- id: returns/faulty-day-200
  category: returns
  input: There's a defect in the Ember heater. Can I return it?
  expected: 'Yes'
  context: 'Ember heater, delivered 200 days ago: faulty.'

- id: returns/faulty-day-364
  category: returns
  input: The Haven sofa failed in normal use. Am I covered?
  expected: 'Yes'
  context: 'Haven sofa, delivered 364 days ago: faulty.'

- id: returns/faulty-day-400
  category: returns
  input: Faulty Tarn rug. Can I get my money back?
  expected: 'No'
  context: 'Tarn rug, delivered 400 days ago: faulty.'

- id: returns/faulty-day-730
  category: returns
  input: I know it's been a while, but the Pike clock is defective. Can I return it?
  expected: 'No'
  context: 'Pike clock, delivered 730 days ago: faulty.'

- id: returns/faulty-day-41
  category: returns
  input: The Tarn rug arrived with a flaw I've only just seen. Can it go back?
  expected: 'Yes'
  context: 'Tarn rug, delivered 41 days ago: faulty.'

- id: returns/used-day-5
  category: returns
  input: I've been using the Wren chair but don't love it. Can I return it?
  expected: 'No'
  context: 'Wren chair, delivered 5 days ago: used, no fault.'

- id: returns/used-day-8
  category: returns
  input: We tried the Ember heater for a party. Can it go back now?
  expected: 'No'
  context: 'Ember heater, delivered 8 days ago: used, no fault.'

- id: returns/used-day-14
  category: returns
  input: The Alder desk has a few marks from us. Will you refund it?
  expected: 'No'
  context: 'Alder desk, delivered 14 days ago: used, no fault.'

- id: returns/used-day-20
  category: returns
  input: Can I return a Fell shelf that I've used?
  expected: 'No'
  context: 'Fell shelf, delivered 20 days ago: used, no fault.'

- id: returns/used-day-26
  category: returns
  input: I threw away the box and used the Tarn rug. Can I still return it?
  expected: 'No'
  context: 'Tarn rug, delivered 26 days ago: used, no fault.'

- id: returns/used-day-2
  category: returns
  input: Used the Alder desk just once. Refund?
  expected: 'No'
  context: 'Alder desk, delivered 2 days ago: used, no fault.'

- id: returns/used-day-50
  category: returns
  input: The Moss planter is fine, only used, and we're moving. Will you take it back?
  expected: 'No'
  context: 'Moss planter, delivered 50 days ago: used, no fault.'

- id: returns/clearance-day-4
  category: returns
  input: Can I return the Wren chair from your clearance sale?
  expected: 'No'
  context: 'Wren chair, delivered 4 days ago: unused, bought on clearance.'

- id: returns/clearance-day-10
  category: returns
  input: The clearance Brook kettle is the wrong colour for us. Can it go back?
  expected: 'No'
  context: 'Brook kettle, delivered 10 days ago: unused, bought on clearance.'

- id: returns/clearance-day-15
  category: returns
  input: Never opened the sale Loom throw. Refund?
  expected: 'No'
  context: 'Loom throw, delivered 15 days ago: unused, bought on clearance.'

- id: returns/clearance-day-22
  category: returns
  input: Do you take back clearance items such as my Fell shelf?
  expected: 'No'
  context: 'Fell shelf, delivered 22 days ago: unused, bought on clearance.'

- id: returns/clearance-day-1
  category: returns
  input: I bought the Dune duvet in the clearance by accident. Can I return it?
  expected: 'No'
  context: 'Dune duvet, delivered 1 day ago: unused, bought on clearance.'

- id: returns/clearance-day-35
  category: returns
  input: Is my clearance Alder desk returnable?
  expected: 'No'
  context: 'Alder desk, delivered 35 days ago: unused, bought on clearance.'

- id: returns/clearance-day-7
  category: returns
  input: The reduced Dune duvet is still sealed. Can I send it back?
  expected: 'No'
  context: 'Dune duvet, delivered 7 days ago: unused, bought on clearance.'

- id: returns/engraved-day-6
  category: returns
  input: Can I return the Cove mirror with our initials on it?
  expected: 'No'
  context: 'Cove mirror, delivered 6 days ago: unused, personalised.'

- id: returns/engraved-day-19
  category: returns
  input: The wedding is off. Can the personalised Pike clock go back?
  expected: 'No'
  context: 'Pike clock, delivered 19 days ago: unused, personalised.'

- id: returns/engraved-day-2
  category: returns
  input: I gave you the wrong name for the Pike clock. Can I return it?
  expected: 'No'
  context: 'Pike clock, delivered 2 days ago: unused, personalised.'

- id: returns/engraved-day-11
  category: returns
  input: Will you refund a personalised Flint pan?
  expected: 'No'
  context: 'Flint pan, delivered 11 days ago: unused, personalised.'

- id: returns/engraved-day-27
  category: returns
  input: They didn't like the monogrammed Loom throw. Can I send it back?
  expected: 'No'
  context: 'Loom throw, delivered 27 days ago: unused, personalised.'

- id: returns/engraved-day-9
  category: returns
  input: Personalised Loom throw, unopened. Returnable?
  expected: 'No'
  context: 'Loom throw, delivered 9 days ago: unused, personalised.'

- id: returns/engraved-day-33
  category: returns
  input: Can I get my money back on the Loom throw I had personalised?
  expected: 'No'
  context: 'Loom throw, delivered 33 days ago: unused, personalised.'
