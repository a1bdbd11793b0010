api describe_log_dirs key 35 v0-5 flexible v2+

request
  topics                []topic?          = empty  # Null means all.
    name                string
    partitions          []i32

response
  throttle_ms           i32
  error                 error       v3+
  dirs                  []dir
    error               error
    path                string
    topics              []topic
      name              string
      partitions        []partition
        index           i32
        size_bytes      i64
        offset_lag      i64
        is_future       bool
    total_bytes         i64         v4+   = -1
    usable_bytes        i64         v4+   = -1
    is_cordoned         bool        v5+
