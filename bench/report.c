/* bench/report.c: see report.h. */
#include "bench/report.h"

#include <math.h>

#include "base/buffer.h"

static char *scaled_text(double value, double scale, const char *suffix)
{
    double number = value / scale;
    return xformat("%.*f%s", number >= 100 ? 0 : number >= 10 ? 1 : 2, number, suffix);
}

char *quantity_text(double value, enum unit unit)
{
    switch (unit) {
    case PER_SECOND:
        return scaled_text(value, 1e3, "k/s");
    case BYTES_PER_SECOND:
        return scaled_text(value, 1e6, " MB/s");
    case SECONDS:
        return value >= 1      ? scaled_text(value, 1, " s")
               : value >= 1e-3 ? scaled_text(value, 1e-3, " ms")
                               : scaled_text(value, 1e-6, " µs");
    case BYTES_HELD:
        return scaled_text(value, 1e6, " MB");
    case SECONDS_PER_GB:
        return scaled_text(value, 1, " s/GB");
    default:
        return scaled_text(value, 1, "×");
    }
}

static void add_quantity(struct buffer *out, double value, enum unit unit)
{
    char *text = quantity_text(value, unit);
    buffer_format(out, "%s", text);
    free(text);
}

double result_advantage(struct result *result, enum contender_kind kind, enum contender_kind other)
{
    enum unit unit = result->metric->unit;
    if (result->samples[kind].count == 0 || result->samples[other].count == 0) {
        return 0;
    }
    double ratio =
        percentile(&result->samples[kind], 0.5) / percentile(&result->samples[other], 0.5);
    return unit_is_rate(unit) ? ratio : 1 / ratio;
}

static void add_verdict(struct buffer *out, struct result *result, struct target target)
{
    if (target.other == KLAMM) {
        double value = percentile(&result->samples[KLAMM], 0.5);
        bool is_met = target.is_upper_bound ? value <= target.factor : value >= target.factor;
        buffer_format(out, "at %s %g×%s", target.is_upper_bound ? "most" : "least", target.factor,
                      is_met ? "" : " **missed**");
        return;
    }
    double advantage = result_advantage(result, KLAMM, target.other);
    double floor_advantage = target.other == KAFKA ? result_advantage(result, FLOOR, KAFKA) : 0;

    add_quantity(out, advantage, FACTOR);
    buffer_format(out, " %s (%g)", contender_names[target.other], target.factor);
    if (advantage < target.factor && floor_advantage > 0 && floor_advantage < target.factor) {
        buffer_format(out, " waived, as the floor has ");
        add_quantity(out, floor_advantage, FACTOR);
    } else if (advantage < target.factor) {
        buffer_format(out, " **missed**");
    }
}

void report_heading(FILE *out)
{
    (void)fputs("| Work |", out);
    for (enum contender_kind kind = 0; kind < CONTENDER_COUNT; kind++) {
        (void)fprintf(out, " %s |", contender_names[kind]);
    }
    (void)fputs(" klamm's advantage (target) |\n|---|--:|--:|--:|--:|--:|---|\n", out);
}

void report_result(FILE *out, struct result *result)
{
    const struct metric *metric = result->metric;
    struct buffer line = {0};

    buffer_format(&line, "| %s | ", metric->title);
    for (enum contender_kind kind = 0; kind < CONTENDER_COUNT; kind++) {
        struct numbers *samples = &result->samples[kind];
        if (samples->count > 0) {
            double median = percentile(samples, 0.5);
            add_quantity(&line, median, metric->unit);
            buffer_format(&line, " ±%.0f%% ",
                          50 * (percentile(samples, 1) - percentile(samples, 0)) / median);
        }
        buffer_format(&line, "| ");
    }
    const char *separator = "";
    for (size_t i = 0; i < METRIC_MAX_TARGETS && result->samples[KLAMM].count > 0; i++) {
        struct target target = metric->targets[i];
        if (target.factor > 0 && result->samples[target.other].count > 0) {
            buffer_format(&line, "%s", separator);
            add_verdict(&line, result, target);
            separator = "; ";
        }
    }
    (void)fprintf(out, "%s |\n", buffer_text(&line));
    (void)fflush(out);
    buffer_fini(&line);
}

void report_chart(FILE *out, struct results *results)
{
    enum { WIDTH = 860, LINE = 22, TOP = 56, AXIS = 380, DECADE = 120 };
    struct buffer bars = {0};
    int y = TOP;

    for (size_t i = 0; i < results->count; i++) {
        struct result *result = &results->items[i];
        double advantage = result_advantage(result, KLAMM, KAFKA);
        if (advantage == 0 || result->metric->unit == FACTOR) {
            continue;
        }
        double length = DECADE * log10(advantage);
        buffer_format(&bars, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", AXIS - 40, y + 12,
                      result->metric->title);
        buffer_format(&bars, "<rect x='%.0f' y='%d' width='%.0f' height='15' fill='%s'/>\n",
                      AXIS + MIN(length, 0), y, MAX(fabs(length), 1),
                      length >= 0 ? "#1f7a6d" : "#b5452f");
        buffer_format(&bars, "<text x='%.0f' y='%d'>", AXIS + MAX(length, 0) + 6, y + 12);
        add_quantity(&bars, advantage, FACTOR);
        buffer_format(&bars, "</text>\n");
        y += LINE;
    }

    (void)fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='13' fill='#222'>\n<rect width='100%%' height='100%%' fill='#fff'/>\n"
        "<text x='16' y='24' font-weight='bold'>How many times better klamm does than Apache Kafka "
        "4.4</text>\n",
        WIDTH, y + 12);
    for (int decade = 0, factor = 1; decade <= 3; decade++, factor *= 10) {
        int x = AXIS + decade * DECADE;
        (void)fprintf(out,
                      "<path d='M%d %dV%d' stroke='#ccc'/><text x='%d' y='%d' text-anchor='middle' "
                      "fill='#666'>%d×</text>\n",
                      x, TOP - 6, y, x, TOP - 10, factor);
    }
    (void)fprintf(out, "%s</svg>\n", buffer_text(&bars));
    buffer_fini(&bars);
}
