api describe_cluster key 60 v0-2 flexible v0+

request
  want_cluster_ops      bool
  endpoint_type         i8          v1+   = 1  # 1 brokers, 2 controllers.
  include_fenced        bool        v2+

response
  throttle_ms           i32
  error                 error
  error_message         string?
  endpoint_type         i8          v1+   = 1
  cluster_id            string
  controller_id         i32               = -1
  brokers               []broker
    node_id             i32
    host                string
    port                i32
    rack                string?
    is_fenced           bool        v2+
  cluster_ops           i32               = -2147483648
