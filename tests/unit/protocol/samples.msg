# Small messages that each show one part of the notation. In all, v0 is plain and v1 is flexible.

struct point
  x                     i8          = -1
  label                 string      v1+   tag 0

record numbers v0-1 flexible v1+
  flag                  bool
  tiny                  i8
  small                 i16
  port                  u16
  medium                i32
  large                 i64
  ratio                 f64
  id                    uuid
  error                 error

record slices v0-1 flexible v1+
  text                  string
  blob                  bytes
  list                  []i16

record nullables v0-2 flexible v1+
  text                  string?
  blob                  bytes?
  list                  []i8?
  point                 point?
  late_text             string?v2+
  late_point            point?v2+

record evolving v0-3
  early                 i8          v0-1  = 7
  late                  i64         v2+   = -2
  only                  bool        v3    = true
  absent                string?     v3
  blank                 string?     v3    = empty secret
  origin                point       v3

record tagged v0-2 flexible v1+
  last                  i32         v1+   = -1 tag 5
  plain                 i8
  text                  string?     v1+   tag 1
  blank                 string?     v1+   = empty tag 2
  origin                point       v1+   tag 3
  maybe                 point?      v1+   tag 4
  list                  []i8        v2+   tag 0

record nested v0-1 flexible v1+
  rows                  []row
    cells               []cell
      names             []string

record batches v0-1 flexible v1+
  parts                 []part
    records             records?
    trailer             i8

record lists v0-1 flexible v1+
  longs                 []i64
  ids                   []uuid
  blobs                 []bytes

record sample_key type 9 v0
  index                 i8

record growing v0-1 extensible
  first                 i8
  second                i8          v1+
