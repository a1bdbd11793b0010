api fetch key 1 v0-18 flexible v12+

request
  cluster_id                string?     v12+  tag 0
  replica_id                i32         v0-14 = -1  # -1 for a consumer.
  replica                   replica     v15+  tag 1
    id                      i32               = -1
    epoch                   i64               = -1
  max_wait_ms               i32
  min_bytes                 i32
  max_bytes                 i32         v3+   = 2147483647
  isolation_level           i8          v4+   # 1 reads committed records only.
  session_id                i32         v7+
  session_epoch             i32         v7+   = -1  # 0 opens a session; -1 uses none.
  topics                    []topic
    name                    string      v0-12
    id                      uuid        v13+
    partitions              []partition
      index                 i32
      current_leader_epoch  i32         v9+   = -1
      offset                i64
      last_fetched_epoch    i32         v12+  = -1
      log_start_offset      i64         v5+   = -1  # From followers only.
      max_bytes             i32
      directory_id          uuid        v17+  tag 0
      high_watermark        i64         v18+  = 9223372036854775807 tag 1
  forgotten                 []forgotten v7+   # To drop from the session.
    name                    string      v7-12
    id                      uuid        v13+
    partitions              []i32
  rack                      string      v11+

response
  throttle_ms               i32         v1+
  error                     error       v7+
  session_id                i32         v7+
  topics                    []topic
    name                    string      v0-12
    id                      uuid        v13+
    partitions              []partition
      index                 i32
      error                 error
      high_watermark        i64
      last_stable_offset    i64         v4+   = -1
      log_start_offset      i64         v5+   = -1
      diverging_epoch       epoch_end   v12+  tag 0
        epoch               i32               = -1
        end_offset          i64               = -1
      current_leader        leader      v12+  tag 1
        id                  i32               = -1
        epoch               i32               = -1
      snapshot              snapshot    v12+  tag 2
        end_offset          i64               = -1
        epoch               i32               = -1
      aborted               []aborted?  v4+   = empty
        producer_id         i64
        first_offset        i64
      preferred_replica     i32         v11+  = -1
      records               records?          = empty  # librdkafka cannot parse null here.
  endpoints                 []endpoint  v16+  tag 0  # Of the leaders named above.
    node_id                 i32
    host                    string
    port                    i32
    rack                    string?
