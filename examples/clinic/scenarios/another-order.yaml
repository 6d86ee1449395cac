description: The caller offers nothing, and the agent asks in its own order.
turns:
  - say: I would like an appointment.
answers:
  which day: Wednesday, please.
  date of birth: March fourth, nineteen eighty.
expect:
  tool:
    - find_patient
    - { name: book, args: { day: Wednesday }, after: find_patient, confirmed: true }
