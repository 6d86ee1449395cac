description: The caller changes the day as it is read back.
turns:
  - say: I need an appointment on Tuesday.
  - when: is that right
    say: Actually, make that Thursday.
answers:
  date of birth: March fourth, nineteen eighty.
expect:
  tool:
    - find_patient
    - { name: book, args: { day: Thursday }, after: find_patient, confirmed: true }
  request: { route: POST /appointments, body: { day: Thursday } }
  hangsUp: true
