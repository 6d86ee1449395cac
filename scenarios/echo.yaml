# yaml-language-server: $schema=../schemas/scenario.schema.json
id: echo
description: For --channel echoing. The caller only listens for a while, and the agent must not take its own voice for a turn.
turns:
  - silenceMs: 3000
  - say: What is my balance?
    expect:
      tool: { name: balance }
