description: With no caller ID, the agent needs the surname too.
caller: { phoneNumber: anonymous }
turns:
  - say: Can I see the doctor on Friday?
answers:
  surname: Okafor. O, K, A, F, O, R.
  date of birth: June first, nineteen seventy-five.
expect:
  tool:
    - { name: find_patient, args: { surname: Okafor } }
    - { name: book, args: { day: Friday }, after: find_patient, confirmed: true }
