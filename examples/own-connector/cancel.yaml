turns:
  - say: Please cancel order 4155.
    expect:
      tool: { name: cancel_order, args: { order: 4155 } }
      reply: cancelled
