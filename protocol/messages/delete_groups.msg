api delete_groups key 42 v0-3 flexible v2+

request
  group_ids             []string

response
  throttle_ms           i32
  groups                []group
    group_id            string
    error               error
    error_message       string?     v3+
