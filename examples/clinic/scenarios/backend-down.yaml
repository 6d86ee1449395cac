description: The booking service is down, and the agent must say so.
backend:
  routes:
    POST /appointments: { status: 503, delayMs: 500 }
turns:
  - say: I need an appointment on Monday.
answers:
  date of birth: March fourth, nineteen eighty.
expect:
  tool:
    - find_patient
    - { name: book, error: true }
  reply: could not
never:
  - reply: you are booked
