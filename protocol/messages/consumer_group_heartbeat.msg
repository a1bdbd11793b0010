api consumer_group_heartbeat key 68 v0-1 flexible v0+

# A field that holds its default has not changed since the member's last heartbeat.
request
  group_id               string
  member_id              string
  member_epoch           i32               # 0 joins, -1 leaves, -2 leaves for a while.
  instance_id            string?
  rack                   string?
  rebalance_timeout_ms   i32               = -1
  topic_names            []string?
  topic_regex            string?     v1+
  assignor               string?
  owned                  []topic?
    id                   uuid
    partitions           []i32

response
  throttle_ms            i32
  error                  error
  error_message          string?
  member_id              string?
  member_epoch           i32
  heartbeat_interval_ms  i32
  assignment             assignment?       # Null if unchanged.
    topics               []topic
      id                 uuid
      partitions         []i32
