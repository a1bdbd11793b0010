# The records of the metadata log. They are klamm's own: docs/storage.md describes them.
#
# A broker is named by its position among the simulated ones, so that node.id may change.

record cluster_key type 0 v0
  reserved              i8

record cluster_value v0 flexible v0+
  id                    string
  broker_count          i32

struct setting
  key                   string
  value                 string

record topic_key type 1 v0
  id                    uuid

record topic_value v0 flexible v0+
  name                  string
  settings              []setting
  partitions            []partition
    leader              i8                # -1 while it is offline.
    leader_epoch        i32
    replicas            []i8
    missing_replicas    i16

record settings_key type 2 v0
  scope                 i8
  name                  string

record settings_value v0 flexible v0+
  settings              []setting

record producer_ids_key type 3 v0
  reserved              i8

record producer_ids_value v0 flexible v0+
  limit                 i64               # No producer has an id from here on.

record schema_ids_key type 8 v0
  reserved              i8

record schema_ids_value v0 flexible v0+
  highest               i32               # The schema registry gives out only ids above it.
