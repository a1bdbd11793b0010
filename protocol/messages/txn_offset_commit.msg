api txn_offset_commit key 28 v0-6 flexible v3+

request
  transactional_id      string
  group_id              string
  producer_id           i64
  producer_epoch        i16
  generation            i32         v3+   = -1  # Or the member epoch.
  member_id             string      v3+
  instance_id           string?     v3+
  topics                []topic
    name                string      v0-5
    id                  uuid        v6+
    partitions          []partition
      index             i32
      offset            i64
      leader_epoch      i32         v2+   = -1
      metadata          string?           = empty

response
  throttle_ms           i32
  topics                []topic
    name                string      v0-5
    id                  uuid        v6+
    partitions          []partition
      index             i32
      error             error
