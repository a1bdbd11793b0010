/* cli/log_verify.c: `klamm log verify`. */
#include <errno.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "storage/offline/verify.h"

struct report {
    struct verification verification;
    struct buffer out;
    struct json json;
    bool is_json;
};

static void report_problem(struct verification *verification, const char *problem)
{
    struct report *report = CONTAINER_OF(verification, struct report, verification);
    struct error ignored; /* The last write will fail too. */

    if (report->is_json) {
        json_put_text(&report->json, NULL, problem);
    } else {
        output_escape(&report->out, str_from(problem));
        buffer_append(&report->out, "\n", 1);
    }
    (void)output_flush(&report->out, &ignored);
}

static void report_totals(struct report *report)
{
    const struct verification *v = &report->verification;

    if (!report->is_json) {
        buffer_format(
            &report->out,
            "partitions: %lld, segments: %lld, batches: %lld, records: %lld, bytes: %lld, "
            "problems: %lld\n",
            (long long)v->partitions, (long long)v->segments, (long long)v->batches,
            (long long)v->records, (long long)v->size_bytes, (long long)v->problems);
        return;
    }
    json_end_array(&report->json);
    json_put_int(&report->json, "partitions", v->partitions);
    json_put_int(&report->json, "segments", v->segments);
    json_put_int(&report->json, "batches", v->batches);
    json_put_int(&report->json, "records", v->records);
    json_put_int(&report->json, "bytes", v->size_bytes);
    json_end_object(&report->json);
    json_end_line(&report->json);
}

static int run(const struct invocation *invocation, struct error *error)
{
    const char *path = invocation->operands.items[0];
    struct fs fs = fs_system();
    struct report report = {{&fs, report_problem}, .is_json = output_is_json(invocation)};

    if (report.is_json) {
        report.json = (struct json){.out = &report.out, .is_indented = true};
        json_begin_object(&report.json, NULL);
        json_begin_array(&report.json, "problems");
    }
    int rc = verify_directory(&report.verification, path, error);
    if (rc == 0) {
        report_totals(&report);
        rc = output_flush(&report.out, error);
    }
    buffer_fini(&report.out);
    if (rc == 0 && report.verification.problems > 0) {
        return error_set(error, -EBADMSG,
                         "%s is damaged; a broker rebuilds its indexes, and sets damaged batches "
                         "aside when it reaches them",
                         path);
    }
    return rc;
}

const struct command log_verify_command = {
    .name = "log verify",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Check the files of a stopped broker for damage.",
    .details = "DIR is a data directory of klamm or of Apache Kafka, or the folder of one "
               "partition. Every batch, record and index entry is read, and nothing is changed. "
               "Each problem is printed with its file and position, and the exit status is 1 if "
               "there is any.",
    .options = {output_options},
    .examples = COMMAND_EXAMPLES({"Check a data directory", "klamm log verify ./klamm-data"}),
    .run = run,
};
