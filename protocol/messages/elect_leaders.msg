api elect_leaders key 43 v0-2 flexible v2+

request
  election_type         i8          v1+   # 0 preferred, 1 unclean.
  topics                []topic?          = empty  # Null means all.
    name                string
    partitions          []i32
  timeout_ms            i32               = 60000

response
  throttle_ms           i32
  error                 error       v1+
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      error             error
      error_message     string?           = empty
