# A transactional id in __transaction_state.

record transaction_key type 0 v0
  transactional_id      string

record transaction_value v0-1 flexible v1+
  producer_id           i64
  previous_producer_id  i64         v1+   = -1 tag 0
  next_producer_id      i64         v1+   = -1 tag 1
  producer_epoch        i16
  next_producer_epoch   i16         v1+   = -1 tag 3
  timeout_ms            i32
  state                 i8
  topics                []topic?          = empty
    name                string
    partitions          []i32
  update_time_ms        i64
  start_time_ms         i64
  client_version        i16         v1+   tag 2  # Of the transaction protocol.
