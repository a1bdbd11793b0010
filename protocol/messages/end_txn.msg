api end_txn key 26 v0-5 flexible v3+

request
  transactional_id      string
  producer_id           i64
  producer_epoch        i16
  commit                bool

response
  throttle_ms           i32
  error                 error
  producer_id           i64         v5+   = -1  # For the next transaction.
  producer_epoch        i16         v5+   = -1
