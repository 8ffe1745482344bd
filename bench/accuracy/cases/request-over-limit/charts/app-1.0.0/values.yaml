resources:
  limits: { memory: 512Mi }
