api delete_records key 21 v0-2 flexible v2+

request
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      offset            i64         # -1 means the high watermark.
  timeout_ms            i32

response
  throttle_ms           i32
  topics                []topic
    name                string
    partitions          []partition
      index             i32
      low_watermark     i64
      error             error
