api create_topics key 19 v0-7 flexible v5+

request
  topics                []topic
    name                string
    partition_count     i32                # -1 takes the default, or the assignments.
    replication_factor  i16                # Likewise.
    assignments         []assignment
      index             i32
      replicas          []i32
    configs             []config
      name              string
      value             string?            = empty secret
  timeout_ms            i32                = 60000
  validate_only         bool         v1+

response
  throttle_ms           i32          v2+
  topics                []topic
    name                string
    id                  uuid         v7+
    error               error
    error_message       string?      v1+   = empty
    config_error        error        v5+   tag 0  # Why the three fields below are missing.
    partition_count     i32          v5+   = -1
    replication_factor  i16          v5+   = -1
    configs             []config?    v5+   = empty
      name              string
      value             string?            = empty secret
      read_only         bool
      source            i8                 = -1
      is_sensitive      bool
