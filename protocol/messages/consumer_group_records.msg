# A group of the consumer protocol in __consumer_offsets: a few records, and three for each member.

record consumer_group_key type 3 v0
  group_id              string

record consumer_group_value v0 flexible v0+
  epoch                 i32
  metadata_hash         i64         tag 0  # Of the subscribed topics.

# Kafka wrote these until the hash above replaced them.
record consumer_topics_key type 4 v0
  group_id              string

record consumer_topics_value v0 flexible v0+
  topics                []topic
    id                  uuid
    name                string
    partition_count     i32
    partitions          []partition
      index             i32
      racks             []string

record consumer_member_key type 5 v0
  group_id              string
  member_id             string

record consumer_member_value v0 flexible v0+
  instance_id           string?     = empty
  rack                  string?     = empty
  client_id             string
  client_host           string
  topic_names           []string
  topic_regex           string?     = empty
  rebalance_timeout_ms  i32         = -1
  assignor              string?     = empty
  classic               classic?    tag 0  # For a member that speaks the classic protocol.
    session_timeout_ms  i32
    protocols           []protocol
      name              string
      metadata          bytes

record consumer_target_epoch_key type 6 v0
  group_id              string

record consumer_target_epoch_value v0 flexible v0+
  epoch                 i32
  time_ms               i64         tag 0

record consumer_target_key type 7 v0
  group_id              string
  member_id             string

record consumer_target_value v0 flexible v0+
  topics                []topic
    id                  uuid
    partitions          []i32

record consumer_current_key type 8 v0
  group_id              string
  member_id             string

record consumer_current_value v0 flexible v0+
  member_epoch          i32
  previous_epoch        i32
  state                 i8
  assigned              []topic
    id                  uuid
    partitions          []i32
    epochs              []i32?      tag 0  # The member epoch at which each was assigned.
  revoking              []topic

record consumer_regex_key type 16 v0
  group_id              string
  regex                 string

record consumer_regex_value v0 flexible v0+
  topics                []string
  version               i64         # Of the metadata that it was matched against.
  time_ms               i64
