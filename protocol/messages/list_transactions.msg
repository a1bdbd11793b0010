api list_transactions key 66 v0-2 flexible v0+

request
  states                []string            # Empty means all.
  producer_ids          []i64               # Likewise.
  min_duration_ms       i64           v1+   = -1
  id_pattern            string?       v2+

response
  throttle_ms           i32
  error                 error
  unknown_states        []string
  transactions          []transaction
    transactional_id    string
    producer_id         i64
    state               string
