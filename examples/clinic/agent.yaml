command: .venv/bin/python agent.py start
tools: sandboxed
backend:
  variable: CLINIC_API_URL
  routes:
    GET /patients: { body: { id: p-17 } }
    POST /appointments: { status: 201, body: { id: a-42 } }
