api write_txn_markers key 27 v0-2 flexible v1+

request
  markers                []marker
    producer_id          i64
    producer_epoch       i16
    commit               bool
    topics               []topic
      name               string
      partitions         []i32
    coordinator_epoch    i32
    transaction_version  i8          v2+

response
  markers                []marker
    producer_id          i64
    topics               []topic
      name               string
      partitions         []partition
        index            i32
        error            error
