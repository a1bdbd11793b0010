api create_acls key 30 v0-3 flexible v2+

request
  creations             []creation
    resource_type       i8
    resource_name       string
    pattern_type        i8          v1+   = 3
    principal           string
    host                string
    operation           i8
    permission          i8

response
  throttle_ms           i32
  results               []result
    error               error
    error_message       string?     = empty
