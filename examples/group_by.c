/* A query in three steps, on the device that the argument names:
 *
 *     SELECT shop, SUM(cents) FROM sales WHERE cents >= 500 GROUP BY shop ORDER BY shop
 *
 * How many rows pass the filter, and how many groups they form, depends on the data. Each count
 * stays on the device, where the next step reads it, so the host waits only for the answer. */
#include "check.h"

enum { SALES = 5000, SHOPS = 8 };
static const int32_t LEAST_CENTS = 500;

typedef struct sales {
    int32_t shop[SALES], cents[SALES];
} sales;

typedef struct answer {
    int64_t groups;
    int32_t shop[SHOPS];
    int64_t total[SHOPS];
} answer;

/* Everything that the query keeps on the device, in one allocation. */
typedef struct workspace {
    sales all, kept;
    int64_t kept_rows;
    answer result;
} workspace;

static lf_tensor column(lf_device device, lf_type type, void *data, const int64_t *length) {
    return (lf_tensor){.data = data, .device = device, .rank = 1, .type = type, .shape = length};
}

/* Queues the steps and returns. A length here is only a capacity. */
static void queue_query(lf_context *context, lf_device device, workspace *memory) {
    const int64_t most_rows = SALES, most_groups = SHOPS, one = 1;
    lf_tensor all_shops = column(device, LF_I32, memory->all.shop, &most_rows);
    lf_tensor all_cents = column(device, LF_I32, memory->all.cents, &most_rows);
    lf_tensor shops = column(device, LF_I32, memory->kept.shop, &most_rows);
    lf_tensor cents = column(device, LF_I32, memory->kept.cents, &most_rows);
    lf_tensor rows = column(device, LF_I64, &memory->kept_rows, &one);
    lf_tensor names = column(device, LF_I32, memory->result.shop, &most_groups);
    lf_tensor totals = column(device, LF_I64, memory->result.total, &most_groups);
    lf_tensor groups = column(device, LF_I64, &memory->result.groups, &one);

    /* Filter both columns by the cents, which writes `rows`. */
    lf_condition large = {.comparison = LF_GREATER_EQUAL, .value = &LEAST_CENTS};
    lf_select_options filter = {.size = sizeof filter, .compared = &all_cents};
    check(lf_select(context, &all_shops, &large, &shops, NULL, NULL, &filter));
    check(lf_select(context, &all_cents, &large, &cents, NULL, &rows, &filter));

    /* Sort those rows by shop, in place. */
    lf_sort_options sort = {.size = sizeof sort, .count = &rows};
    check(lf_sort_pairs(context, &shops, &cents, &shops, &cents, &sort));

    /* Sum each run of one shop, which writes `groups`. */
    lf_reduce_by_key_options sum = {.size = sizeof sum, .count = &rows};
    check(lf_reduce_by_key(context, LF_SUM, &shops, &cents, &names, &totals, &groups, &sum));
}

/* Shop 0 sells nothing dear enough to pass. */
static void make_up_sales(sales *table) {
    uint32_t random = 1;
    for (int row = 0; row < SALES; row++) {
        random = random * 1664525 + 1013904223;
        table->shop[row] = (int32_t)(random >> 8) % SHOPS;
        table->cents[row] = (int32_t)(random >> 16) % (400 * (table->shop[row] + 1));
    }
}

static bool agrees_with_a_loop(const sales *table, const answer *result) {
    int64_t totals[SHOPS] = {0}, group = 0;
    for (int row = 0; row < SALES; row++)
        if (table->cents[row] >= LEAST_CENTS)
            totals[table->shop[row]] += table->cents[row];
    for (int shop = 0; shop < SHOPS; shop++) {
        if (totals[shop] == 0)
            continue;
        if (result->shop[group] != shop || result->total[group] != totals[shop])
            return false;
        group++;
    }
    return group == result->groups;
}

int main(int count, char **arguments) {
    static sales table;
    make_up_sales(&table);

    lf_device device;
    lf_context *context;
    void *allocation;
    check(lf_device_parse(count > 1 ? arguments[1] : "cpu", &device));
    check(lf_context_create(device, NULL, &context));
    check(lf_allocate(context, sizeof(workspace), &allocation));
    workspace *memory = allocation;

    /* A dry run loads the kernels and reserves scratch, for which a first call might wait. */
    check(lf_context_set_dry_run(context, true));
    queue_query(context, device, memory);
    check(lf_context_set_dry_run(context, false));

    answer result;
    check(lf_copy(context, &memory->all, &table, sizeof table));
    queue_query(context, device, memory);
    check(lf_copy(context, &result, &memory->result, sizeof result));
    check(lf_synchronize(context));
    check(lf_free(context, memory));
    lf_context_destroy(context);

    if (!agrees_with_a_loop(&table, &result)) {
        fputs("the answer is wrong\n", stderr);
        return EXIT_FAILURE;
    }
    for (int64_t group = 0; group < result.groups; group++)
        printf("shop %d: %lld cents\n", (int)result.shop[group], (long long)result.total[group]);
    return EXIT_SUCCESS;
}
