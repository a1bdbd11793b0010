api describe_user_scram_credentials key 50 v0 flexible v0+

request
  users                 []user?           # Null or empty for all.
    name                string

response
  throttle_ms           i32
  error                 error
  error_message         string?
  results               []result
    user                string
    error               error
    error_message       string?
    credentials         []credential
      mechanism         i8
      iterations        i32
