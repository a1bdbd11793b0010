#include <criterion/criterion.h>

#include "protocol/errors.h"

Test(kafka_errors, have_kafkas_names)
{
    cr_expect_str_eq(kafka_error_name(-1), "UNKNOWN_SERVER_ERROR");
    cr_expect_str_eq(kafka_error_name(0), "NONE");
    cr_expect_str_eq(kafka_error_name(16), "NOT_COORDINATOR");
    cr_expect_str_eq(kafka_error_name(56), "KAFKA_STORAGE_ERROR");
}

Test(kafka_errors, an_unlisted_code_has_a_name_too)
{
    cr_expect_str_eq(kafka_error_name(-2), "UNKNOWN_ERROR_CODE");
    cr_expect_str_eq(kafka_error_name(KAFKA_CONTROLLER_ID_NOT_REGISTERED + 1),
                     "UNKNOWN_ERROR_CODE");
}

Test(kafka_errors, every_name_leads_back_to_its_code)
{
#define CODE(name, code) code,
    static const int codes[] = {KAFKA_ERRORS(CODE)};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        enum kafka_error found;
        cr_assert_eq(codes[i], (int)i - 1, "the table has a gap");
        cr_assert(kafka_error_from_name(str_from(kafka_error_name(codes[i])), &found));
        cr_assert_eq(found, codes[i]);
    }
}

Test(kafka_errors, lookup_ignores_case_and_nothing_else)
{
    enum kafka_error found;
    cr_assert(kafka_error_from_name(STR("not_coordinator"), &found));
    cr_expect_eq(found, KAFKA_NOT_COORDINATOR);
    cr_expect_not(kafka_error_from_name(STR("NOT_COORD"), &found));
    cr_expect_not(kafka_error_from_name(STR("UNKNOWN_ERROR_CODE"), &found));
}
