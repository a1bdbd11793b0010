api alter_configs key 33 v0-2 flexible v2+

request
  resources             []resource
    type                i8
    name                string
    configs             []config    # Replaces all that were set.
      name              string
      value             string?     = empty secret
  validate_only         bool

response
  throttle_ms           i32
  resources             []resource
    error               error
    error_message       string?     = empty
    type                i8
    name                string
