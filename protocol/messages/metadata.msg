api metadata key 3 v0-13 flexible v9+

request
  topics                []topic?v1+       = empty  # All topics: empty in v0, null from v1.
    id                  uuid        v10+
    name                string?v10+       = empty
  allow_auto_create     bool        v4+   = true
  want_cluster_ops      bool        v8-10
  want_topic_ops        bool        v8+

response
  throttle_ms           i32         v3+
  brokers               []broker
    node_id             i32
    host                string
    port                i32
    rack                string?     v1+
  cluster_id            string?     v2+
  controller_id         i32         v1+   = -1
  topics                []topic
    error               error
    name                string?v12+       = empty
    id                  uuid        v10+
    is_internal         bool        v1+
    partitions          []partition
      error             error
      index             i32
      leader_id         i32
      leader_epoch      i32         v7+   = -1
      replicas          []i32
      in_sync           []i32
      offline           []i32       v5+
    topic_ops           i32         v8+   = -2147483648
  cluster_ops           i32         v8-10 = -2147483648
  error                 error       v13+
