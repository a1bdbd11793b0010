/* bench/report.h: turns samples into a table of ratios, and a chart. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdio.h>

#include "bench/row.h"

/* A contender that did not run has no samples. */
struct result {
    const struct metric *metric;
    struct numbers samples[CONTENDER_COUNT];
};

struct results VEC_OF(struct result);

/* How many times better `kind` did than `other`, by their medians; 0 if either did not run. */
double result_advantage(struct result *result, enum contender_kind kind, enum contender_kind other);

/* As Markdown. */
void report_heading(FILE *out);
void report_result(FILE *out, struct result *result);

/* klamm's advantage over Kafka in each result, as SVG. */
void report_chart(FILE *out, struct results *results);

/* On the heap. */
char *quantity_text(double value, enum unit unit);

#endif
