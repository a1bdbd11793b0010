api incremental_alter_configs key 44 v0-1 flexible v1+

request
  resources             []resource
    type                i8
    name                string
    configs             []config
      name              string
      operation         i8          # 0 set, 1 delete, 2 append, 3 subtract.
      value             string?     = empty secret
  validate_only         bool

response
  throttle_ms           i32
  resources             []resource
    error               error
    error_message       string?     = empty
    type                i8
    name                string
