- id: products/marlow-lamp-height
  category: products
  input: How tall is the Marlow lamp?
  expected: 48 cm
  context: 'Marlow lamp. Height: 48 cm. Bulb: E27. Cable: 1.8 m.'

- id: products/marlow-lamp-bulb
  category: products
  input: Which bulb do I need for the Marlow lamp?
  expected: E27
  context: 'Marlow lamp. Height: 48 cm. Bulb: E27. Cable: 1.8 m.'

- id: products/marlow-lamp-cable
  category: products
  input: Will the Marlow lamp's cable reach my socket? How long is it?
  expected: 1.8 m
  context: 'Marlow lamp. Height: 48 cm. Bulb: E27. Cable: 1.8 m.'

- id: products/alder-desk-width
  category: products
  input: How wide is the Alder desk?
  expected: 140 cm
  context: 'Alder desk. Width: 140 cm. Material: solid oak. Load: 60 kg.'

- id: products/alder-desk-material
  category: products
  input: Is the Alder desk real wood or veneer?
  expected: solid oak
  context: 'Alder desk. Width: 140 cm. Material: solid oak. Load: 60 kg.'

- id: products/alder-desk-load
  category: products
  input: how much weight can the Alder desk take
  expected: 60 kg
  context: 'Alder desk. Width: 140 cm. Material: solid oak. Load: 60 kg.'

- id: products/wren-chair-seat-height
  category: products
  input: What's the seat height on the Wren chair?
  expected: 46 cm
  context: 'Wren chair. Seat height: 46 cm. Stacks: 6 high. Frame: beech.'

- id: products/wren-chair-stacks
  category: products
  input: Can I stack the Wren chair?
  expected: 6 high
  context: 'Wren chair. Seat height: 46 cm. Stacks: 6 high. Frame: beech.'

- id: products/wren-chair-frame
  category: products
  input: What is the frame of the Wren chair made of?
  expected: beech
  context: 'Wren chair. Seat height: 46 cm. Stacks: 6 high. Frame: beech.'

- id: products/tarn-rug-size
  category: products
  input: What size is the Tarn rug?
  expected: 160 x 230 cm
  context: 'Tarn rug. Size: 160 x 230 cm. Fibre: wool. Care: spot clean.'

- id: products/tarn-rug-fibre
  category: products
  input: I'm allergic to some fibres. What's in the Tarn rug?
  expected: wool
  context: 'Tarn rug. Size: 160 x 230 cm. Fibre: wool. Care: spot clean.'

- id: products/tarn-rug-care
  category: products
  input: Can the Tarn rug go in the washing machine?
  expected: spot clean
  context: 'Tarn rug. Size: 160 x 230 cm. Fibre: wool. Care: spot clean.'

- id: products/fell-shelf-depth
  category: products
  input: How deep is the Fell shelf?
  expected: 28 cm
  context: 'Fell shelf. Depth: 28 cm. Load: 15 kg. Fixings: sold separately.'

- id: products/fell-shelf-load
  category: products
  input: Is the Fell shelf strong enough for records? What's the limit?
  expected: 15 kg
  context: 'Fell shelf. Depth: 28 cm. Load: 15 kg. Fixings: sold separately.'

- id: products/fell-shelf-fixings
  category: products
  input: Does the Fell shelf come with wall fixings?
  expected: sold separately
  context: 'Fell shelf. Depth: 28 cm. Load: 15 kg. Fixings: sold separately.'

- id: products/ember-heater-power
  category: products
  input: How many watts is the Ember heater?
  expected: 1500 W
  context: 'Ember heater. Power: 1500 W. Timer: 12 hours. Room size: 20 square metres.'

- id: products/ember-heater-timer
  category: products
  input: How long can I set the timer on the Ember heater for?
  expected: 12 hours
  context: 'Ember heater. Power: 1500 W. Timer: 12 hours. Room size: 20 square metres.'

- id: products/ember-heater-room-size
  category: products
  input: How big a room will the Ember heater warm?
  expected: 20 square metres
  context: 'Ember heater. Power: 1500 W. Timer: 12 hours. Room size: 20 square metres.'

- id: products/loom-throw-fibre
  category: products
  input: What's the Loom throw made from?
  expected: cotton
  context: 'Loom throw. Fibre: cotton. Wash: 30 °C. Length: 180 cm.'

- id: products/loom-throw-wash
  category: products
  input: What temperature do I wash the Loom throw at?
  expected: 30 °C
  context: 'Loom throw. Fibre: cotton. Wash: 30 °C. Length: 180 cm.'

- id: products/loom-throw-length
  category: products
  input: Length of the Loom throw please
  expected: 180 cm
  context: 'Loom throw. Fibre: cotton. Wash: 30 °C. Length: 180 cm.'

- id: products/cove-mirror-diameter
  category: products
  input: How big across is the Cove mirror?
  expected: 70 cm
  context: 'Cove mirror. Diameter: 70 cm. Weight: 6.5 kg. Frame: brass.'

- id: products/cove-mirror-weight
  category: products
  input: How heavy is the Cove mirror? I have plasterboard walls.
  expected: 6.5 kg
  context: 'Cove mirror. Diameter: 70 cm. Weight: 6.5 kg. Frame: brass.'

- id: products/cove-mirror-frame
  category: products
  input: What metal is the rim of the Cove mirror?
  expected: brass
  context: 'Cove mirror. Diameter: 70 cm. Weight: 6.5 kg. Frame: brass.'

- id: products/haven-sofa-width
  category: products
  input: I have a 220 cm alcove. How wide is the Haven sofa?
  expected: 214 cm
  context: 'Haven sofa. Width: 214 cm. Filling: recycled foam. Warranty: 10 years.'

- id: products/haven-sofa-filling
  category: products
  input: Are there feathers in the Haven sofa?
  expected: recycled foam
  context: 'Haven sofa. Width: 214 cm. Filling: recycled foam. Warranty: 10 years.'

- id: products/haven-sofa-warranty
  category: products
  input: How long is the Haven sofa guaranteed for?
  expected: 10 years
  context: 'Haven sofa. Width: 214 cm. Filling: recycled foam. Warranty: 10 years.'

- id: products/brook-kettle-capacity
  category: products
  input: How much does the Brook kettle hold?
  expected: 1.7 litres
  context: 'Brook kettle. Capacity: 1.7 litres. Minimum fill: 250 ml. Body: stainless steel.'

- id: products/brook-kettle-minimum-fill
  category: products
  input: Can the Brook kettle boil just one cup?
  expected: 250 ml
  context: 'Brook kettle. Capacity: 1.7 litres. Minimum fill: 250 ml. Body: stainless steel.'

- id: products/brook-kettle-body
  category: products
  input: Is the Brook kettle plastic inside?
  expected: stainless steel
  context: 'Brook kettle. Capacity: 1.7 litres. Minimum fill: 250 ml. Body: stainless steel.'

- id: products/dune-duvet-warmth
  category: products
  input: What tog is the Dune duvet?
  expected: 10.5 tog
  context: 'Dune duvet. Warmth: 10.5 tog. Filling: duck down. Drying: low heat.'

- id: products/dune-duvet-filling
  category: products
  input: What's inside the Dune duvet?
  expected: duck down
  context: 'Dune duvet. Warmth: 10.5 tog. Filling: duck down. Drying: low heat.'

- id: products/dune-duvet-drying
  category: products
  input: Can I tumble dry the Dune duvet?
  expected: low heat
  context: 'Dune duvet. Warmth: 10.5 tog. Filling: duck down. Drying: low heat.'

- id: products/flint-pan-diameter
  category: products
  input: What size is the Flint pan?
  expected: 26 cm
  context: 'Flint pan. Diameter: 26 cm. Oven limit: 260 °C. Material: cast iron.'

- id: products/flint-pan-oven-limit
  category: products
  input: Can the Flint pan go in the oven?
  expected: 260 °C
  context: 'Flint pan. Diameter: 26 cm. Oven limit: 260 °C. Material: cast iron.'

- id: products/flint-pan-material
  category: products
  input: What's the Flint pan made of?
  expected: cast iron
  context: 'Flint pan. Diameter: 26 cm. Oven limit: 260 °C. Material: cast iron.'

- id: products/reed-blind-drop
  category: products
  input: What's the longest drop on the Reed blind?
  expected: 175 cm
  context: 'Reed blind. Drop: 175 cm. Control: cordless. Slats: bamboo.'

- id: products/reed-blind-control
  category: products
  input: We have a toddler. Does the Reed blind have a cord?
  expected: cordless
  context: 'Reed blind. Drop: 175 cm. Control: cordless. Slats: bamboo.'

- id: products/reed-blind-slats
  category: products
  input: What are the slats on the Reed blind?
  expected: bamboo
  context: 'Reed blind. Drop: 175 cm. Control: cordless. Slats: bamboo.'

- id: products/moss-planter-volume
  category: products
  input: How much compost fills the Moss planter?
  expected: 18 litres
  context: 'Moss planter. Volume: 18 litres. Frost limit: -15 °C. Drainage: 3 holes.'

- id: products/moss-planter-frost-limit
  category: products
  input: Can the Moss planter stay out in winter?
  expected: -15 °C
  context: 'Moss planter. Volume: 18 litres. Frost limit: -15 °C. Drainage: 3 holes.'

- id: products/moss-planter-drainage
  category: products
  input: Does the Moss planter have drainage?
  expected: 3 holes
  context: 'Moss planter. Volume: 18 litres. Frost limit: -15 °C. Drainage: 3 holes.'

- id: products/pike-clock-battery
  category: products
  input: What battery does the Pike clock take?
  expected: one AA
  context: 'Pike clock. Battery: one AA. Movement: silent. Diameter: 30 cm.'

- id: products/pike-clock-movement
  category: products
  input: Does the Pike clock tick? It's for a bedroom.
  expected: silent
  context: 'Pike clock. Battery: one AA. Movement: silent. Diameter: 30 cm.'

- id: products/pike-clock-diameter
  category: products
  input: How big is the face of the Pike clock?
  expected: 30 cm
  context: 'Pike clock. Battery: one AA. Movement: silent. Diameter: 30 cm.'
