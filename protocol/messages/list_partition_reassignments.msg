api list_partition_reassignments key 46 v0 flexible v0+

request
  timeout_ms            i32         = 60000
  topics                []topic?    # Null means all.
    name                string
    partitions          []i32

response
  throttle_ms           i32
  error                 error
  error_message         string?     = empty
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      replicas          []i32
      adding            []i32
      removing          []i32
