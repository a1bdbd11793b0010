/* Who is evicted when too much memory waits for clients. */
#include "broker/net/holdings.h"

#include <criterion/criterion.h>

enum { UNIT = 2 * HOLDING_FREE_BYTES };

static struct holdings holdings;
static struct holding each[3];

static void evict(struct holding *holding)
{
    holdings_set(&holdings, holding, 0);
}

static void start(void)
{
    holdings_init(&holdings, 10 * (int64_t)UNIT, evict);
}

TestSuite(holdings, .init = start);

static void hold(size_t who, size_t units)
{
    holdings_set(&holdings, &each[who], units * UNIT);
}

Test(holdings, the_largest_goes_first_and_no_more_than_must)
{
    hold(0, 3);
    hold(1, 5);
    hold(2, 2);
    cr_assert_eq(holdings.size_bytes, 10 * (size_t)UNIT);
    hold(2, 6);
    cr_assert(each[0].size_bytes > 0 && each[1].size_bytes == 0);
    cr_assert_eq(holdings.size_bytes, 9 * (size_t)UNIT);
}

Test(holdings, one_alone_may_pass_the_limit_and_small_ones_never_count)
{
    holdings_set(&holdings, &each[0], HOLDING_FREE_BYTES);
    hold(1, 50);
    holdings_set(&holdings, &each[2], HOLDING_FREE_BYTES);
    cr_assert_eq(holdings.size_bytes, 50 * (size_t)UNIT);
}
