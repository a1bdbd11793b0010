/* packaging/manual/compatibility.c: the dispatch table, and the reasons for each difference. */
#include <stdio.h>

#include "broker/dispatch.h"
#include "packaging/manual/manual.h"

#define DIFFERENCES_PATH "tests/conformance/compare/differences.txt"

static void write_versions(struct buffer *out, int first, int last)
{
    if (first <= last) {
        buffer_format(out, " %d", first);
    }
    if (first < last) {
        buffer_format(out, "-%d", last);
    }
    buffer_format(out, " |");
}

static void write_apis(struct buffer *out)
{
    buffer_format(out,
                  "\n## APIs\n\n"
                  "The last column has the versions that Kafka 4 dropped, which every profile but "
                  "`kafka` serves.\n\n"
                  "| Key | API | Versions | Old versions |\n|---|---|---|---|\n");
    for (const struct served_api *api = api_next(NULL); api != NULL; api = api_next(api)) {
        buffer_format(out, "| %d | %s |", api->schema->key, api->schema->name);
        write_versions(out, api->min_version, api->max_version);
        write_versions(out, api->old_version, api->min_version - 1);
        buffer_format(out, "\n");
    }
}

/* Each reason becomes an item of a list. A section without any is left out. */
static void write_differences(struct buffer *out)
{
    const struct str section_mark = STR("# ---- ");
    FILE *file = fopen(DIFFERENCES_PATH, "r");
    struct buffer heading = {0};
    bool is_in_reason = false;
    char line[1024];

    ASSERT(file != NULL);
    while (fgets(line, sizeof line, file) != NULL) {
        bool is_reason = strchr("# \n", line[0]) == NULL;
        if (is_reason) {
            buffer_format(out, "%s%s ", buffer_text(&heading), is_in_reason ? " " : "-");
            manual_write_markdown_text(out, line);
            heading.size = 0;
        } else if (str_has_prefix(str_from(line), section_mark)) {
            heading.size = 0;
            buffer_format(&heading, "\n### %s\n", line + section_mark.size);
        }
        is_in_reason = is_reason;
    }
    buffer_fini(&heading);
    (void)fclose(file);
}

void manual_write_compatibility(struct buffer *out)
{
    write_differences(out);
    write_apis(out);
}
