/* Solves x[i] = a[i] * x[i - 1] + b[i] by a scan, on the device that the argument names. */
#include "../check.h"
#include "step.h"

#include <math.h>

extern lf_module compose_steps;

enum { COUNT = 100000 };

int main(int count, char **arguments) {
    static step steps[COUNT], results[COUNT];
    for (int i = 0; i < COUNT; i++)
        steps[i] = (step){1 - (i % 7) / 4096.0, i % 10 - 4};

    lf_device device;
    lf_context *context;
    void *memory;
    check(lf_device_parse(count > 1 ? arguments[1] : "cpu", &device));
    check(lf_context_create(device, NULL, &context));
    check(lf_allocate(context, sizeof steps, &memory));
    check(lf_copy(context, memory, steps, sizeof steps));

    /* After a first step that sets x to 5, each prefix's shift is its x. */
    const step start = {0, 5};
    lf_scan_custom_options options = {.size = sizeof options, .initial = &start};
    check(lf_scan_custom(context, &compose_steps, memory, memory, COUNT, sizeof(step), &options));

    check(lf_copy(context, results, memory, sizeof results));
    check(lf_synchronize(context));
    check(lf_free(context, memory));
    lf_context_destroy(context);

    int wrong = 0;
    double x = start.shift;
    for (int i = 0; i < COUNT; i++) {
        x = steps[i].scale * x + steps[i].shift;
        wrong += !(fabs(results[i].shift - x) < 1e-9);
    }
    printf("x[%d] = %.17g; %d values differ from a loop's\n", COUNT - 1, results[COUNT - 1].shift,
           wrong);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
