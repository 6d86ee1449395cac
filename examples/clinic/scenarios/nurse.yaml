description: The caller is put through to the nurses' line.
turns:
  - say: I need to speak to a nurse.
expect:
  transfer: { to: +15555550142 }
never:
  - tool: book
