/* The mean and the variance of each column of a matrix, on the device that the argument names. */
#include "check.h"

enum { ROWS = 4, COLUMNS = 2 };

int main(int count, char **arguments) {
    const float matrix[ROWS][COLUMNS] = {{1, 10}, {2, 20}, {3, 30}, {4, 40}};
    const int64_t shape[] = {ROWS, COLUMNS};
    float results[2][COLUMNS];

    lf_device device;
    lf_context *context;
    check(lf_device_parse(count > 1 ? arguments[1] : "cpu", &device));
    check(lf_context_create(device, NULL, &context));

    lf_tensor input = {.device = device, .rank = 2, .type = LF_F32, .shape = shape};
    lf_tensor mean = {.device = device, .rank = 1, .type = LF_F32, .shape = &shape[1]};
    check(lf_allocate(context, sizeof matrix, &input.data));
    check(lf_allocate(context, sizeof results, &mean.data));
    lf_tensor variance = mean;
    variance.byte_offset = sizeof results[0];

    const int32_t axis = 0;
    lf_reduce_options options = {.size = sizeof options, .axes = &axis, .axis_count = 1};
    check(lf_copy(context, input.data, matrix, sizeof matrix));
    check(lf_reduce_pair(context, LF_MEAN, LF_VAR, &input, &mean, &variance, &options));
    check(lf_copy(context, results, mean.data, sizeof results));
    check(lf_synchronize(context));

    for (int column = 0; column < COLUMNS; column++)
        printf("mean %g, variance %g\n", results[0][column], results[1][column]);
    check(lf_free(context, input.data));
    check(lf_free(context, mean.data));
    lf_context_destroy(context);
    return EXIT_SUCCESS;
}
