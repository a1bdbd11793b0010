api api_versions key 18 v0-5 flexible v3+

request
  software_name         string      v3+
  software_version      string      v3+
  cluster_id            string?     v5+   # Whom the client believes it has reached.
  node_id               i32         v5+   = -1

response
  error                 error
  apis                  []api
    key                 i16
    min_version         i16
    max_version         i16
  throttle_ms           i32         v1+
  supported_features    []supported v3+   tag 0
    name                string
    min_version         i16
    max_version         i16
  finalized_epoch       i64         v3+   = -1 tag 1
  finalized_features    []finalized v3+   tag 2
    name                string
    max_level           i16
    min_level           i16
  zk_migration_ready    bool        v3+   tag 3
