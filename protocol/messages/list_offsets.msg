api list_offsets key 2 v0-11 flexible v6+

request
  replica_id                i32               # -1 for a consumer.
  isolation_level           i8          v2+
  topics                    []topic
    name                    string
    partitions              []partition
      index                 i32
      current_leader_epoch  i32         v4+   = -1
      timestamp             i64               # Or -1 latest, -2 earliest, -3 highest timestamp.
      max_offsets           i32         v0    = 1
  timeout_ms                i32         v10+

response
  throttle_ms               i32         v2+
  topics                    []topic
    name                    string
    partitions              []partition
      index                 i32
      error                 error
      offsets               []i64       v0    # Newest first.
      timestamp             i64         v1+   = -1
      offset                i64         v1+   = -1
      leader_epoch          i32         v4+   = -1
