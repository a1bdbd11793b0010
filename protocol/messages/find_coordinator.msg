api find_coordinator key 10 v0-6 flexible v3+

request
  key                   string        v0-3
  key_type              i8            v1+   # 0 group, 1 transactional id, 2 share partition.
  keys                  []string      v4+

response
  throttle_ms           i32           v1+
  error                 error         v0-3
  error_message         string?       v1-3  = empty
  node_id               i32           v0-3
  host                  string        v0-3
  port                  i32           v0-3
  coordinators          []coordinator v4+
    key                 string
    node_id             i32
    host                string
    port                i32
    error               error
    error_message       string?             = empty
