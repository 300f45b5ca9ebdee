url: ${SERVICE_URL}
body: {inputs: "{texts}"}
answer: results
