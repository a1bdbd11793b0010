api offset_for_leader_epoch key 23 v0-4 flexible v4+

request
  replica_id                i32         v3+   = -2
  topics                    []topic
    name                    string
    partitions              []partition
      index                 i32
      current_leader_epoch  i32         v2+   = -1
      leader_epoch          i32               # The epoch whose end is wanted.

response
  throttle_ms               i32         v2+
  topics                    []topic
    name                    string
    partitions              []partition
      error                 error
      index                 i32
      leader_epoch          i32         v1+   = -1
      end_offset            i64               = -1
