api describe_producers key 61 v0 flexible v0+

request
  topics                   []topic
    name                   string
    partitions             []i32

response
  throttle_ms              i32
  topics                   []topic
    name                   string
    partitions             []partition
      index                i32
      error                error
      error_message        string?
      producers            []producer
        producer_id        i64
        producer_epoch     i32
        last_sequence      i32         = -1
        last_timestamp     i64         = -1
        coordinator_epoch  i32
        txn_start_offset   i64         = -1  # -1 with no open transaction.
