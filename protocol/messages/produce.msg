api produce key 0 v0-13 flexible v9+

request
  transactional_id      string?     v3+
  acks                  i16               # 0 means no response is sent.
  timeout_ms            i32
  topics                []topic
    name                string      v0-12
    id                  uuid        v13+
    partitions          []partition
      index             i32
      records           records?

response
  topics                []topic
    name                string      v0-12
    id                  uuid        v13+
    partitions          []partition
      index             i32
      error             error
      base_offset       i64
      append_time_ms    i64         v2+   = -1
      log_start_offset  i64         v5+   = -1
      record_errors     []rejection v8+
        batch_index     i32
        message         string?
      error_message     string?     v8+
      current_leader    leader      v10+  tag 0
        id              i32               = -1
        epoch           i32               = -1
  throttle_ms           i32         v1+
  endpoints             []endpoint  v10+  tag 0  # Of the leaders named above.
    node_id             i32
    host                string
    port                i32
    rack                string?
