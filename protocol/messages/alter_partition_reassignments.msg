api alter_partition_reassignments key 45 v0-1 flexible v0+

request
  timeout_ms            i32               = 60000
  allow_factor_change   bool        v1+   = true
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      replicas          []i32?            # Null cancels a reassignment.

response
  throttle_ms           i32
  allow_factor_change   bool        v1+   = true
  error                 error
  error_message         string?           = empty
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      error             error
      error_message     string?           = empty
