description: Nobody speaks. The agent asks once, and then frees the line.
turns:
  - silenceMs: 5500
    expect: { reply: still there }
  - silenceMs: 5000
    expect: { hangsUp: true }
never:
  - tool: book
