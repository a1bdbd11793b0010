api alter_client_quotas key 49 v0-1 flexible v1+

struct part
  type                  string
  name                  string?     = empty  # Null for the default.

request
  entries               []entry
    entity              []part
    ops                 []op
      key               string
      value             f64
      remove            bool
  validate_only         bool

response
  throttle_ms           i32
  entries               []entry
    error               error
    error_message       string?     = empty
    entity              []part
