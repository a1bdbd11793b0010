# What consumers put in the opaque bytes of JoinGroup and SyncGroup.

struct topic
  name                  string
  partitions            []i32

record consumer_subscription v0-3 extensible
  topics                []string
  user_data             bytes?
  owned                 []topic     v1+
  generation            i32         v2+   = -1
  rack                  string?     v3+

record consumer_assignment v0-3 extensible
  topics                []topic
  user_data             bytes?
