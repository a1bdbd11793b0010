api describe_user_scram_credentials key 50 v0 flexible v0+

request
  users                 []user?     = empty # Null or empty for all.
    name                string

response
  throttle_ms           i32
  error                 error
  error_message         string?     = empty
  results               []result
    user                string
    error               error
    error_message       string?     = empty
    credentials         []credential
      mechanism         i8
      iterations        i32
