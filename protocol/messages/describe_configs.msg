api describe_configs key 32 v0-4 flexible v4+

request
  resources             []resource
    type                i8
    name                string
    keys                []string?         = empty  # Null or empty means all.
  want_synonyms         bool        v1+
  want_documentation    bool        v3+

response
  throttle_ms           i32
  resources             []resource
    error               error
    error_message       string?           = empty
    type                i8
    name                string
    configs             []config
      name              string
      value             string?           = empty secret
      read_only         bool
      is_default        bool        v0
      source            i8          v1+   = -1
      is_sensitive      bool
      synonyms          []synonym   v1+   # Strongest first.
        name            string
        value           string?           = empty secret
        source          i8
      type              i8          v3+
      documentation     string?     v3+   = empty
