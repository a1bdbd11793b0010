api offset_delete key 47 v0

request
  group_id              string
  topics                []topic
    name                string
    partitions          []partition
      index             i32

response
  error                 error
  throttle_ms           i32
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      error             error
