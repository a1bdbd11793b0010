api join_group key 11 v0-9 flexible v6+

request
  group_id              string
  session_timeout_ms    i32
  rebalance_timeout_ms  i32         v1+   = -1
  member_id             string            # Empty on a first join.
  instance_id           string?     v5+
  protocol_type         string
  protocols             []protocol        # In order of preference.
    name                string
    metadata            bytes
  reason                string?     v8+

response
  throttle_ms           i32         v2+
  error                 error
  generation            i32               = -1
  protocol_type         string?     v7+
  protocol_name         string?v7+        = empty
  leader                string
  skip_assignment       bool        v9+
  member_id             string
  members               []member          # For the leader only.
    member_id           string
    instance_id         string?     v5+
    metadata            bytes
