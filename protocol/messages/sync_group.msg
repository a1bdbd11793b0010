api sync_group key 14 v0-5 flexible v4+

request
  group_id              string
  generation            i32
  member_id             string
  instance_id           string?      v3+
  protocol_type         string?      v5+
  protocol_name         string?      v5+
  assignments           []assignment       # From the leader only.
    member_id           string
    assignment          bytes

response
  throttle_ms           i32          v1+
  error                 error
  protocol_type         string?      v5+
  protocol_name         string?      v5+
  assignment            bytes
