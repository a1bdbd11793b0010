api create_partitions key 37 v0-3 flexible v2+

request
  topics                []topic
    name                string
    partition_count     i32           # The new total.
    assignments         []assignment? = empty  # One for each added partition, or null.
      replicas          []i32
  timeout_ms            i32
  validate_only         bool

response
  throttle_ms           i32
  topics                []topic
    name                string
    error               error
    error_message       string?
