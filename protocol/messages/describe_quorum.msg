api describe_quorum key 55 v0-2 flexible v0+

request
  topics                   []topic
    name                   string
    partitions             []partition
      index                i32

response
  error                    error
  error_message            string?     v2+   = empty
  topics                   []topic
    name                   string
    partitions             []partition
      index                i32
      error                error
      error_message        string?     v2+   = empty
      leader_id            i32
      leader_epoch         i32
      high_watermark       i64
      voters               []replica
        id                 i32
        directory_id       uuid        v2+
        log_end_offset     i64
        last_fetch_ms      i64         v1+   = -1
        last_caught_up_ms  i64         v1+   = -1
      observers            []replica
  nodes                    []node      v2+
    node_id                i32
    listeners              []listener
      name                 string
      host                 string
      port                 u16
