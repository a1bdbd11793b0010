api consumer_group_describe key 69 v0-1 flexible v0+

request
  group_ids             []string
  want_group_ops        bool

response
  throttle_ms           i32
  groups                []group
    error               error
    error_message       string?
    group_id            string
    state               string
    epoch               i32
    assignment_epoch    i32
    assignor            string
    members             []member
      member_id         string
      instance_id       string?
      rack              string?
      member_epoch      i32
      client_id         string
      client_host       string
      topic_names       []string
      topic_regex       string?
      assignment        assignment
        topics          []topic
          id            uuid
          name          string
          partitions    []i32
      target            assignment
      type              i8          v1+   = -1  # 0 classic, 1 consumer.
    group_ops           i32               = -2147483648
