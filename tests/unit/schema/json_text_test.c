/* The limit on what loading a JSON text may cost. */
#include "schema/json_text.h"

#include <criterion/criterion.h>

static int check_repeated(const char *before, const char *item, size_t count, const char *after)
{
    struct buffer text = {0};
    struct error error;
    buffer_format(&text, "%s", before);
    for (size_t i = 0; i < count; i++) {
        buffer_append(&text, item, strlen(item));
    }
    buffer_format(&text, "%s", after);

    int rc = json_text_check_size(buffer_str(&text), &error);
    if (rc < 0) {
        cr_assert_null(json_text_load(buffer_str(&text), JSON_IS_STRICT, &error));
        cr_assert(strstr(error.message, "too many values"), "%s", error.message);
    }
    buffer_fini(&text);
    return rc;
}

Test(json_text, millions_of_empty_objects_are_refused_before_they_are_loaded)
{
    cr_assert_eq(check_repeated("[", "{},", JSON_TEXT_MAX_ITEMS / 3, "{}]"), -E2BIG);
    cr_assert_eq(check_repeated("[\"", "{},", JSON_TEXT_MAX_ITEMS / 3, "\"]"), 0);
}

Test(json_text, the_most_records_of_a_rest_request_pass)
{
    cr_assert_eq(check_repeated("{\"records\":[", "{\"key\":1,\"value\":2},", 999999, "{}]}"), 0);
}
