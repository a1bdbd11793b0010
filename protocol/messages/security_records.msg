# Users, ACLs and quotas in the metadata log. The numbers in the fields are Kafka's.

record credential_key type 16 v0
  user                  string
  mechanism             i8

record credential_value v0 flexible v0+
  iterations            i32
  salt                  bytes       secret
  stored_key            bytes       secret
  server_key            bytes       secret

record acl_key type 17 v0
  resource_type         i8
  pattern_type          i8
  resource_name         string
  principal             string
  host                  string
  operation             i8
  permission            i8

record acl_value v0 flexible v0+
  reserved              i8

# Each name follows its kind: 0 absent, 1 the default, 2 named.
record quota_key type 18 v0
  user_kind             i8
  user                  string
  client_kind           i8
  client                string
  ip_kind               i8
  ip                    string

record quota_value v0 flexible v0+
  limits                []limit
    key                 string
    value               f64
