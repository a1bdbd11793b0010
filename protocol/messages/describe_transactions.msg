api describe_transactions key 65 v0 flexible v0+

request
  transactional_ids     []string

response
  throttle_ms           i32
  transactions          []transaction
    error               error
    transactional_id    string
    state               string
    timeout_ms          i32
    start_time_ms       i64
    producer_id         i64
    producer_epoch      i16
    topics              []topic
      name              string
      partitions        []i32
