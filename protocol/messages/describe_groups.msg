api describe_groups key 15 v0-6 flexible v5+

request
  group_ids             []string
  want_group_ops        bool        v3+

response
  throttle_ms           i32         v1+
  groups                []group
    error               error
    error_message       string?     v6+
    group_id            string
    state               string
    protocol_type       string
    protocol_name       string
    members             []member
      member_id         string
      instance_id       string?     v4+
      client_id         string
      client_host       string
      metadata          bytes
      assignment        bytes
    group_ops           i32         v3+   = -2147483648
