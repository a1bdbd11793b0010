# A classic group in __consumer_offsets: one record holds all of it.

record classic_group_key type 2 v0
  group_id                string

record classic_group_value v0-4 flexible v4+
  protocol_type           string
  generation              i32
  protocol_name           string?           = empty
  leader                  string?           = empty
  state_time_ms           i64         v2+   = -1  # When the group entered its state.
  members                 []member
    member_id             string
    instance_id           string?     v3+
    client_id             string
    client_host           string
    rebalance_timeout_ms  i32         v1+   = -1
    session_timeout_ms    i32
    subscription          bytes
    assignment            bytes
