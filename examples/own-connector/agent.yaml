connector: ./connector.js
witness: ./witness.js
tools: sandboxed
concurrency: 4
env:
  DESK_URL: http://127.0.0.1:8790
