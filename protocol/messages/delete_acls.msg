api delete_acls key 31 v0-3 flexible v2+

request
  filters               []filter
    resource_type       i8
    resource_name       string?     = empty
    pattern_type        i8          v1+   = 3
    principal           string?     = empty
    host                string?     = empty
    operation           i8
    permission          i8

response
  throttle_ms           i32
  results               []result
    error               error
    error_message       string?     = empty
    acls                []acl
      error             error
      error_message     string?     = empty
      resource_type     i8
      resource_name     string
      pattern_type      i8          v1+   = 3
      principal         string
      host              string
      operation         i8
      permission        i8
