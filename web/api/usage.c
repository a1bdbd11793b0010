/* GET /api/v1/usage: each day's peaks and messages. */
#include "broker/control/control.h"
#include "protocol/records/validate.h"
#include "web/routes.h"

static void write_day(struct json *json, const struct usage_file_day *day)
{
    time_t seconds = (time_t)day->day * (MS_PER_DAY / 1000);
    struct tm parts;
    char date[32];
    bool has_date =
        gmtime_r(&seconds, &parts) != NULL && strftime(date, sizeof date, "%F", &parts) > 0;

    json_begin_object(json, NULL);
    json_put_text(json, "date", has_date ? date : NULL);
    json_put_int(json, "peak_topics", day->peak_topics);
    json_put_int(json, "peak_partitions", day->peak_partitions);
    json_put_int(json, "messages_in", day->messages_in);
    json_put_int(json, "messages_out", day->messages_out);
    json_put_int(json, "units_in", day->units_in);
    json_put_int(json, "units_out", day->units_out);
    json_end_object(json);
}

static void get_usage(struct exchange *exchange)
{
    struct usage *usage = &exchange->site->broker->control->usage;
    struct json *json = &exchange->json;

    usage_visit_today(usage);
    json_begin_object(json, NULL);
    json_put_int(json, "unit_bytes", RECORD_UNIT_BYTES);
    json_begin_array(json, "days");
    for (size_t i = 0; i < usage->days.count; i++) {
        write_day(json, &usage->days.items[i]);
    }
    json_end_array(json);
    json_end_object(json);
    exchange_reply_json(exchange, 200);
}

static const struct route routes[] = {
    {"GET", "/api/v1/usage", get_usage},
};

const struct route_table usage_routes = {ROUTES(routes)};
