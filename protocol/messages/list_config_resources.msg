api list_config_resources key 74 v0-1 flexible v0+

request
  types                 []i8        v1+   # Empty means all.

response
  throttle_ms           i32
  error                 error
  resources             []resource
    name                string
    type                i8          v1+   = 16  # v0 lists client metrics only.
