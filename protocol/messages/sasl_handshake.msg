api sasl_handshake key 17 v0-1

request
  mechanism             string

response
  error                 error
  mechanisms            []string
