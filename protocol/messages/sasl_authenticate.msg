api sasl_authenticate key 36 v0-2 flexible v2+

request
  auth_bytes            bytes       secret

response
  error                 error
  error_message         string?     = empty
  auth_bytes            bytes       secret
  session_lifetime_ms   i64         v1+
