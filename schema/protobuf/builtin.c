/* schema/protobuf/builtin.c: the imports that clients expect a registry to know.
 *
 * Only names, numbers and types are here. Of descriptor.proto there is what options need. */
#include "schema/protobuf/proto.h"

#define ENUM(name, values) "enum " name " { " values " }"
#define MESSAGE(name, fields) "message " name " { " fields " }"
#define IMPORT(stem) "import \"google/protobuf/" stem ".proto\";"
#define WRAPPER(name, type) MESSAGE(name "Value", type " value = 1;")
#define OPTIONS(name, fields) MESSAGE(name "Options", fields "extensions 1000 to max;")
#define META(name, field) "extend google.protobuf." name "Options { Meta " field "_meta = 1088; }"

/* clang-format off */
static const char descriptor_proto[] =
    OPTIONS("File",
        "optional string java_package = 1; optional string java_outer_classname = 8;"
        "optional OptimizeMode optimize_for = 9; optional bool java_multiple_files = 10;"
        "optional string go_package = 11; optional bool cc_generic_services = 16;"
        "optional bool java_generic_services = 17; optional bool py_generic_services = 18;"
        "optional bool java_generate_equals_and_hash = 20; optional bool deprecated = 23;"
        "optional bool java_string_check_utf8 = 27; optional bool cc_enable_arenas = 31;"
        "optional string objc_class_prefix = 36; optional string csharp_namespace = 37;"
        "optional string swift_prefix = 39; optional string php_class_prefix = 40;"
        "optional string php_namespace = 41; optional bool php_generic_services = 42;"
        "optional string php_metadata_namespace = 44; optional string ruby_package = 45;"
        "optional FeatureSet features = 50;"
        ENUM("OptimizeMode", "SPEED = 1; CODE_SIZE = 2; LITE_RUNTIME = 3;"))
    OPTIONS("Message",
        "optional bool message_set_wire_format = 1;"
        "optional bool no_standard_descriptor_accessor = 2; optional bool deprecated = 3;"
        "optional bool map_entry = 7; optional bool deprecated_legacy_json_field_conflicts = 11;"
        "optional FeatureSet features = 12;")
    OPTIONS("Field",
        "optional CType ctype = 1; optional bool packed = 2; optional bool deprecated = 3;"
        "optional bool lazy = 5; optional JSType jstype = 6; optional bool weak = 10;"
        "optional bool unverified_lazy = 15; optional bool debug_redact = 16;"
        "optional OptionRetention retention = 17; repeated OptionTargetType targets = 19;"
        "optional FeatureSet features = 21;"
        ENUM("CType", "STRING = 0; CORD = 1; STRING_PIECE = 2;")
        ENUM("JSType", "JS_NORMAL = 0; JS_STRING = 1; JS_NUMBER = 2;")
        ENUM("OptionRetention",
             "RETENTION_UNKNOWN = 0; RETENTION_RUNTIME = 1; RETENTION_SOURCE = 2;")
        ENUM("OptionTargetType",
             "TARGET_TYPE_UNKNOWN = 0; TARGET_TYPE_FILE = 1; TARGET_TYPE_EXTENSION_RANGE = 2;"
             "TARGET_TYPE_MESSAGE = 3; TARGET_TYPE_FIELD = 4; TARGET_TYPE_ONEOF = 5;"
             "TARGET_TYPE_ENUM = 6; TARGET_TYPE_ENUM_ENTRY = 7; TARGET_TYPE_SERVICE = 8;"
             "TARGET_TYPE_METHOD = 9;"))
    OPTIONS("Oneof", "optional FeatureSet features = 1;")
    OPTIONS("Enum",
        "optional bool allow_alias = 2; optional bool deprecated = 3;"
        "optional bool deprecated_legacy_json_field_conflicts = 6;"
        "optional FeatureSet features = 7;")
    OPTIONS("EnumValue",
        "optional bool deprecated = 1; optional FeatureSet features = 2;"
        "optional bool debug_redact = 3;")
    OPTIONS("Service", "optional bool deprecated = 33; optional FeatureSet features = 34;")
    OPTIONS("Method",
        "optional bool deprecated = 33; optional IdempotencyLevel idempotency_level = 34;"
        "optional FeatureSet features = 35;"
        ENUM("IdempotencyLevel", "IDEMPOTENCY_UNKNOWN = 0; NO_SIDE_EFFECTS = 1; IDEMPOTENT = 2;"))
    OPTIONS("ExtensionRange",
        "repeated Declaration declaration = 2; optional VerificationState verification = 3;"
        "optional FeatureSet features = 50;"
        MESSAGE("Declaration",
            "optional int32 number = 1; optional string full_name = 2; optional string type = 3;"
            "optional bool reserved = 5; optional bool repeated = 6;")
        ENUM("VerificationState", "DECLARATION = 0; UNVERIFIED = 1;"))
    MESSAGE("FeatureSet",
        "optional FieldPresence field_presence = 1; optional EnumType enum_type = 2;"
        "optional RepeatedFieldEncoding repeated_field_encoding = 3;"
        "optional Utf8Validation utf8_validation = 4;"
        "optional MessageEncoding message_encoding = 5; optional JsonFormat json_format = 6;"
        "extensions 1000 to 10000;"
        ENUM("FieldPresence",
             "FIELD_PRESENCE_UNKNOWN = 0; EXPLICIT = 1; IMPLICIT = 2; LEGACY_REQUIRED = 3;")
        ENUM("EnumType", "ENUM_TYPE_UNKNOWN = 0; OPEN = 1; CLOSED = 2;")
        ENUM("RepeatedFieldEncoding",
             "REPEATED_FIELD_ENCODING_UNKNOWN = 0; PACKED = 1; EXPANDED = 2;")
        ENUM("Utf8Validation", "UTF8_VALIDATION_UNKNOWN = 0; VERIFY = 2; NONE = 3;")
        ENUM("MessageEncoding",
             "MESSAGE_ENCODING_UNKNOWN = 0; LENGTH_PREFIXED = 1; DELIMITED = 2;")
        ENUM("JsonFormat", "JSON_FORMAT_UNKNOWN = 0; ALLOW = 1; LEGACY_BEST_EFFORT = 2;"));

static const char type_proto[] =
    IMPORT("any") IMPORT("source_context")
    MESSAGE("Type",
        "string name = 1; repeated Field fields = 2; repeated string oneofs = 3;"
        "repeated Option options = 4; SourceContext source_context = 5; Syntax syntax = 6;"
        "string edition = 7;")
    MESSAGE("Field",
        "Kind kind = 1; Cardinality cardinality = 2; int32 number = 3; string name = 4;"
        "string type_url = 6; int32 oneof_index = 7; bool packed = 8; repeated Option options = 9;"
        "string json_name = 10; string default_value = 11;"
        ENUM("Kind",
             "TYPE_UNKNOWN = 0; TYPE_DOUBLE = 1; TYPE_FLOAT = 2; TYPE_INT64 = 3; TYPE_UINT64 = 4;"
             "TYPE_INT32 = 5; TYPE_FIXED64 = 6; TYPE_FIXED32 = 7; TYPE_BOOL = 8; TYPE_STRING = 9;"
             "TYPE_GROUP = 10; TYPE_MESSAGE = 11; TYPE_BYTES = 12; TYPE_UINT32 = 13;"
             "TYPE_ENUM = 14; TYPE_SFIXED32 = 15; TYPE_SFIXED64 = 16; TYPE_SINT32 = 17;"
             "TYPE_SINT64 = 18;")
        ENUM("Cardinality",
             "CARDINALITY_UNKNOWN = 0; CARDINALITY_OPTIONAL = 1; CARDINALITY_REQUIRED = 2;"
             "CARDINALITY_REPEATED = 3;"))
    MESSAGE("Enum",
        "string name = 1; repeated EnumValue enumvalue = 2; repeated Option options = 3;"
        "SourceContext source_context = 4; Syntax syntax = 5; string edition = 6;")
    MESSAGE("EnumValue", "string name = 1; int32 number = 2; repeated Option options = 3;")
    MESSAGE("Option", "string name = 1; Any value = 2;")
    ENUM("Syntax", "SYNTAX_PROTO2 = 0; SYNTAX_PROTO3 = 1; SYNTAX_EDITIONS = 2;");

/* A file's package is its folder. */
static const struct {
    const char *path;
    const char *declarations;
} builtins[] = {
    {"google/protobuf/any.proto", MESSAGE("Any", "string type_url = 1; bytes value = 2;")},
    {"google/protobuf/api.proto",
        IMPORT("source_context") IMPORT("type")
        MESSAGE("Api",
            "string name = 1; repeated Method methods = 2; repeated Option options = 3;"
            "string version = 4; SourceContext source_context = 5; repeated Mixin mixins = 6;"
            "Syntax syntax = 7; string edition = 8;")
        MESSAGE("Method",
            "string name = 1; string request_type_url = 2; bool request_streaming = 3;"
            "string response_type_url = 4; bool response_streaming = 5;"
            "repeated Option options = 6; Syntax syntax = 7; string edition = 8;")
        MESSAGE("Mixin", "string name = 1; string root = 2;")},
    {"google/protobuf/descriptor.proto", descriptor_proto},
    {"google/protobuf/duration.proto", MESSAGE("Duration", "int64 seconds = 1; int32 nanos = 2;")},
    {"google/protobuf/empty.proto", MESSAGE("Empty", "")},
    {"google/protobuf/field_mask.proto", MESSAGE("FieldMask", "repeated string paths = 1;")},
    {"google/protobuf/source_context.proto", MESSAGE("SourceContext", "string file_name = 1;")},
    {"google/protobuf/struct.proto",
        MESSAGE("Struct", "map<string, Value> fields = 1;")
        MESSAGE("Value",
            "oneof kind { NullValue null_value = 1; double number_value = 2;"
            "string string_value = 3; bool bool_value = 4; Struct struct_value = 5;"
            "ListValue list_value = 6; }")
        MESSAGE("ListValue", "repeated Value values = 1;")
        ENUM("NullValue", "NULL_VALUE = 0;")},
    {"google/protobuf/timestamp.proto",
        MESSAGE("Timestamp", "int64 seconds = 1; int32 nanos = 2;")},
    {"google/protobuf/type.proto", type_proto},
    {"google/protobuf/wrappers.proto",
        WRAPPER("Double", "double") WRAPPER("Float", "float") WRAPPER("Int64", "int64")
        WRAPPER("UInt64", "uint64") WRAPPER("Int32", "int32") WRAPPER("UInt32", "uint32")
        WRAPPER("Bool", "bool") WRAPPER("String", "string") WRAPPER("Bytes", "bytes")},

    {"google/type/calendar_period.proto",
        ENUM("CalendarPeriod",
             "CALENDAR_PERIOD_UNSPECIFIED = 0; DAY = 1; WEEK = 2; FORTNIGHT = 3; MONTH = 4;"
             "QUARTER = 5; HALF = 6; YEAR = 7;")},
    {"google/type/color.proto",
        IMPORT("wrappers")
        MESSAGE("Color",
            "float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4;")},
    {"google/type/date.proto", MESSAGE("Date", "int32 year = 1; int32 month = 2; int32 day = 3;")},
    {"google/type/datetime.proto",
        IMPORT("duration")
        MESSAGE("DateTime",
            "int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5;"
            "int32 seconds = 6; int32 nanos = 7;"
            "oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }")
        MESSAGE("TimeZone", "string id = 1; string version = 2;")},
    {"google/type/dayofweek.proto",
        ENUM("DayOfWeek",
             "DAY_OF_WEEK_UNSPECIFIED = 0; MONDAY = 1; TUESDAY = 2; WEDNESDAY = 3; THURSDAY = 4;"
             "FRIDAY = 5; SATURDAY = 6; SUNDAY = 7;")},
    {"google/type/decimal.proto", MESSAGE("Decimal", "string value = 1;")},
    {"google/type/expr.proto",
        MESSAGE("Expr",
            "string expression = 1; string title = 2; string description = 3; string location = 4;")},
    {"google/type/fraction.proto",
        MESSAGE("Fraction", "int64 numerator = 1; int64 denominator = 2;")},
    {"google/type/interval.proto",
        IMPORT("timestamp")
        MESSAGE("Interval",
            "google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2;")},
    {"google/type/latlng.proto", MESSAGE("LatLng", "double latitude = 1; double longitude = 2;")},
    {"google/type/localized_text.proto",
        MESSAGE("LocalizedText", "string text = 1; string language_code = 2;")},
    {"google/type/money.proto",
        MESSAGE("Money", "string currency_code = 1; int64 units = 2; int32 nanos = 3;")},
    {"google/type/month.proto",
        ENUM("Month",
             "MONTH_UNSPECIFIED = 0; JANUARY = 1; FEBRUARY = 2; MARCH = 3; APRIL = 4; MAY = 5;"
             "JUNE = 6; JULY = 7; AUGUST = 8; SEPTEMBER = 9; OCTOBER = 10; NOVEMBER = 11;"
             "DECEMBER = 12;")},
    {"google/type/phone_number.proto",
        MESSAGE("PhoneNumber",
            "oneof kind { string e164_number = 1; ShortCode short_code = 2; } string extension = 3;"
            MESSAGE("ShortCode", "string region_code = 1; string number = 2;"))},
    {"google/type/postal_address.proto",
        MESSAGE("PostalAddress",
            "int32 revision = 1; string region_code = 2; string language_code = 3;"
            "string postal_code = 4; string sorting_code = 5; string administrative_area = 6;"
            "string locality = 7; string sublocality = 8; repeated string address_lines = 9;"
            "repeated string recipients = 10; string organization = 11;")},
    {"google/type/quaternion.proto",
        MESSAGE("Quaternion", "double x = 1; double y = 2; double z = 3; double w = 4;")},
    {"google/type/timeofday.proto",
        MESSAGE("TimeOfDay",
            "int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4;")},

    {"confluent/meta.proto",
        IMPORT("descriptor")
        MESSAGE("Meta",
            "string doc = 1; map<string, string> params = 2; repeated string tags = 3;"
            "repeated Rule rules = 4;")
        MESSAGE("Rule", "string name = 1; string doc = 2; string expr = 3; string sql = 4;")
        META("File", "file") META("Message", "message") META("Field", "field")
        META("Enum", "enum") META("EnumValue", "enum_value")},
    {"confluent/type/decimal.proto",
        MESSAGE("Decimal", "bytes value = 1; uint32 precision = 2; int32 scale = 3;")},
    {"confluent/type/variant.proto", MESSAGE("Variant", "bytes metadata = 1; bytes value = 2;")},
    {"confluent/types/decimal.proto", "import public \"confluent/type/decimal.proto\";"},
};
/* clang-format on */

bool proto_builtin(struct str name, struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        const char *path = builtins[i].path;
        if (str_is(name, path)) {
            int syntax = builtins[i].declarations == descriptor_proto ? 2 : 3;
            buffer_format(out, "syntax = \"proto%d\"; package ", syntax);
            for (const char *c = path; c < strrchr(path, '/'); c++) {
                *buffer_extend(out, 1) = *c == '/' ? '.' : *c;
            }
            buffer_format(out, "; %s", builtins[i].declarations);
            return true;
        }
    }
    return false;
}
