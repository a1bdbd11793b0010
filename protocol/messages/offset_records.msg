# Committed offsets in __consumer_offsets. Keys of type 0 come only from the oldest brokers.

record legacy_offset_key type 0 v0
  group_id              string
  topic                 string
  index                 i32

record offset_key type 1 v0
  group_id              string
  topic                 string
  index                 i32

record offset_value v0-4 flexible v4+
  offset                i64
  leader_epoch          i32         v3+   = -1
  metadata              string
  commit_time_ms        i64
  expire_time_ms        i64         v1    = -1
  topic_id              uuid        v4+   tag 0
