api describe_client_quotas key 48 v0-1 flexible v1+

request
  components            []component
    entity_type         string
    match_type          i8                # 0 this name, 1 the default, 2 any.
    match               string?     = empty
  strict                bool

response
  throttle_ms           i32
  error                 error
  error_message         string?     = empty
  entries               []entry?    = empty
    entity              []part
      type              string
      name              string?     = empty  # Null for the default.
    values              []value
      key               string
      value             f64
