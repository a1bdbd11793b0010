api describe_acls key 29 v0-3 flexible v2+

request
  resource_type         i8
  resource_name         string?     = empty
  pattern_type          i8          v1+   = 3
  principal             string?     = empty
  host                  string?     = empty
  operation             i8
  permission            i8

response
  throttle_ms           i32
  error                 error
  error_message         string?     = empty
  resources             []resource
    type                i8
    name                string
    pattern_type        i8          v1+   = 3
    acls                []acl
      principal         string
      host              string
      operation         i8
      permission        i8
