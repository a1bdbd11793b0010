# Up to v7 a request names one group, at the top level.
api offset_fetch key 9 v0-10 flexible v6+

request
  group_id              string      v0-7
  topics                []topic?v2+ v0-7  = empty  # Null means all.
    name                string      v0-9
    id                  uuid        v10+
    partitions          []i32
  groups                []group     v8+
    group_id            string
    member_id           string?     v9+
    member_epoch        i32         v9+   = -1
    topics              []topic?          = empty
  require_stable        bool        v7+

response
  throttle_ms           i32         v3+
  topics                []topic     v0-7
    name                string      v0-9
    id                  uuid        v10+
    partitions          []partition
      index             i32
      offset            i64
      leader_epoch      i32         v5+   = -1
      metadata          string?           = empty
      error             error
  error                 error       v2-7
  groups                []group     v8+
    group_id            string
    topics              []topic
    error               error
