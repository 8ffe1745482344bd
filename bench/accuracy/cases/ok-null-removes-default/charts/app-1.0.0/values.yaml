probe:
  httpGet: { port: 80 }
