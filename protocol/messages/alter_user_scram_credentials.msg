api alter_user_scram_credentials key 51 v0 flexible v0+

request
  deletions             []deletion
    name                string
    mechanism           i8
  upsertions            []upsertion
    name                string
    mechanism           i8
    iterations          i32
    salt                bytes       secret
    salted_password     bytes       secret

response
  throttle_ms           i32
  results               []result
    user                string
    error               error
    error_message       string?     = empty
