api heartbeat key 12 v0-4 flexible v4+

request
  group_id              string
  generation            i32
  member_id             string
  instance_id           string?     v3+

response
  throttle_ms           i32         v1+
  error                 error
