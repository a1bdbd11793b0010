api leave_group key 13 v0-5 flexible v4+

request
  group_id              string
  member_id             string      v0-2
  members               []member    v3+
    member_id           string
    instance_id         string?
    reason              string?     v5+

response
  throttle_ms           i32         v1+
  error                 error
  members               []member    v3+
    member_id           string
    instance_id         string?           = empty
    error               error
