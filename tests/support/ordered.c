#include "support/ordered.h"

static lf_tensor on_host(const lf_tensor *tensor) {
    return (lf_tensor){fetch(tensor), {LF_DEVICE_CPU}, 1, tensor->type, tensor->shape};
}

void sort_on_host(const lf_tensor *keys, const lf_tensor *values, bool descending) {
    lf_context *cpu;
    lf_tensor own = on_host(keys), moved = values ? on_host(values) : own;
    const lf_sort_options *options = SORT_OPTIONS(.descending = descending);
    succeed(lf_context_create(own.device, nullptr, &cpu));
    succeed(values ? lf_sort_pairs(cpu, &own, &moved, &own, &moved, options)
                   : lf_sort(cpu, &own, &own, options));
    lf_context_destroy(cpu);
    store(keys, own.data);
    if (values)
        store(values, moved.data);
}

void skip_unless_on_a_card(void) {
    if (on_cpu() || on_emulator() || setting("LANEFOLD_TEST_SIZE", 2) < 2)
        skip();
}
