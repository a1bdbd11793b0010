# Kafka 4.4 marks v6 as unstable and does not advertise it.
api init_producer_id key 22 v0-6 flexible v2+

request
  transactional_id      string?           = empty  # Null for a producer that is only idempotent.
  timeout_ms            i32
  producer_id           i64         v3+   = -1
  producer_epoch        i16         v3+   = -1
  enable_two_phase      bool        v6+
  keep_prepared         bool        v6+

response
  throttle_ms           i32
  error                 error
  producer_id           i64               = -1
  producer_epoch        i16
  ongoing_producer_id   i64         v6+   = -1
  ongoing_epoch         i16         v6+   = -1
