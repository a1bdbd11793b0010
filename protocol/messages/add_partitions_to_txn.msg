# Producers send up to v3, with one transaction at the top level. Brokers send v4 and later.
api add_partitions_to_txn key 24 v0-5 flexible v3+

request
  transactions          []transaction v4+
    transactional_id    string
    producer_id         i64
    producer_epoch      i16
    verify_only         bool
    topics              []topic
      name              string
      partitions        []i32
  transactional_id      string        v0-3
  producer_id           i64           v0-3
  producer_epoch        i16           v0-3
  topics                []topic       v0-3

response
  throttle_ms           i32
  error                 error         v4+
  transactions          []transaction v4+
    transactional_id    string
    topics              []topic
      name              string
      partitions        []partition
        index           i32
        error           error
  topics                []topic       v0-3
