api delete_topics key 20 v0-6 flexible v4+

request
  topics                []topic     v6+   # Each by name or by id.
    name                string?
    id                  uuid
  names                 []string    v0-5
  timeout_ms            i32

response
  throttle_ms           i32         v1+
  topics                []topic
    name                string?v6+        = empty
    id                  uuid        v6+
    error               error
    error_message       string?     v5+
