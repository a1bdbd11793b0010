# Files that the controls keep in the data directory. They are klamm's own.

# klamm.usage
record usage_file v0 flexible v0+
  days                  []day
    day                 i32               # Since 1970, in UTC.
    peak_topics         i64
    peak_partitions     i64
    messages_in         i64
    messages_out        i64
    units_in            i64
    units_out           i64
  partitions            []partition       # Those with records of more than one unit.
    topic_id            uuid
    index               i32
    surcharges          []surcharge
      base_offset       i64
      end_offset        i64
      units             i64

# klamm.floors: what a reset or a restore must not take back.
record floors_file v0 flexible v0+
  producer_id           i64
  leader_epoch          i32
