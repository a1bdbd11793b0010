api describe_topic_partitions key 75 v0 flexible v0+

request
  topics                   []topic     # Empty means all.
    name                   string
  partition_limit          i32         = 2000
  cursor                   cursor?
    topic                  string
    index                  i32

response
  throttle_ms              i32
  topics                   []topic
    error                  error
    name                   string?     = empty
    id                     uuid
    is_internal            bool
    partitions             []partition
      error                error
      index                i32
      leader_id            i32
      leader_epoch         i32         = -1
      replicas             []i32
      in_sync              []i32
      eligible             []i32?
      last_known_eligible  []i32?
      offline              []i32
    topic_ops              i32         = -2147483648
  next_cursor              cursor?     # Null on the last page.
    topic                  string
    index                  i32
