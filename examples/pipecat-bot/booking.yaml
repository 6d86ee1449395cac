turns:
  - say: I would like a table for four people.
answers:
  which day: On Friday, please.
expect:
  tool: { name: book_table, args: { people: 4, day: Friday }, confirmed: true }
  heard: table is booked
