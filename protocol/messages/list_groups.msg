api list_groups key 16 v0-5 flexible v3+

request
  states                []string    v4+   # Empty means all.
  types                 []string    v5+

response
  throttle_ms           i32         v1+
  error                 error
  groups                []group
    group_id            string
    protocol_type       string
    state               string      v4+
    type                string      v5+
