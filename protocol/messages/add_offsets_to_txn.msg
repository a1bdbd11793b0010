api add_offsets_to_txn key 25 v0-4 flexible v3+

request
  transactional_id      string
  producer_id           i64
  producer_epoch        i16
  group_id              string

response
  throttle_ms           i32
  error                 error
