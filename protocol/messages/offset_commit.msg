api offset_commit key 8 v0-10 flexible v8+

request
  group_id              string
  generation            i32         v1+   = -1  # Or the member epoch; -1 from a non-member.
  member_id             string      v1+
  instance_id           string?     v7+
  retention_ms          i64         v2-4  = -1
  topics                []topic
    name                string      v0-9
    id                  uuid        v10+
    partitions          []partition
      index             i32
      offset            i64
      leader_epoch      i32         v6+   = -1
      commit_time_ms    i64         v1    = -1
      metadata          string?           = empty

response
  throttle_ms           i32         v3+
  topics                []topic
    name                string      v0-9
    id                  uuid        v10+
    partitions          []partition
      index             i32
      error             error
