/* Every launch fits AMD's 64 KB of shared memory, which is all that emu64 has. A dry run plans a
 * call and checks its launches, so it can try far more and larger shapes than can be run. */
#include "cases/draw.h"
#include "support/fixture.h"

enum { PLANS = 200000 };

/* A dry run follows no pointer, so the tensors need only lie apart. */
static lf_tensor imagine(generator *random, operand which, layout *self) {
    draw_strides(random, which == OUTPUT, false, self);
    return (lf_tensor){(void *)((uintptr_t)(which + 1) << 44),
                       tested->device,
                       self->rank,
                       self->type,
                       self->shape,
                       self->strides,
                       (uint64_t)self->start * lf_type_size(self->type)};
}

static void plan_call(generator *random, bool scan, bool segments) {
    static const lf_operator one_of_each_class[] = {LF_SUM, LF_PROD,   LF_MAX,
                                                    LF_VAR, LF_ARGMAX, LF_NORM2};
    lf_operator op = one_of_each_class[random_between(random, 0, scan ? 1 : 5)];
    test_case types = {.input_type = PICK(random, all_types)};
    layout from = {types.input_type}, bounds = {LF_I64, 1};
    draw_shape(random, random_magnitude(random, 1 << 28), segments ? 1 : -1, &from);
    lf_tensor input = imagine(random, INPUT, &from);
    bounds.shape[0] = 1 + random_magnitude(random, item_count(&from));
    lf_tensor offsets = imagine(random, BOUNDS, &bounds);
    layout to = from;
    to.type = draw_output_type(random, &types, op);
    int32_t axes[LF_MAX_RANK] = {};
    random_order(random, from.rank, axes);
    lf_reduce_options options = {sizeof options, .offsets = segments ? &offsets : nullptr};
    if (!scan && !segments) {
        options.axes = axes;
        options.axis_count = (int32_t)random_between(random, from.rank > 0, from.rank);
    }
    if (!scan)
        succeed(lf_reduce_shape(&input, &options, false, &to.rank, to.shape));
    lf_tensor output = imagine(random, OUTPUT, &to);
    const lf_scan_options *along =
        SCAN_OPTIONS(axes[0], .reverse = one_in(random, 2), .offsets = options.offsets);
    succeed(scan ? lf_scan(context, op, &input, &output, along)
                 : lf_reduce(context, op, &input, &output, &options));
}

static void every_plan_fits(void **) {
    generator random = {(uint64_t)setting("LANEFOLD_TEST_SEED", 1)};
    succeed(lf_context_set_dry_run(context, true));
    for (int i = 0; i < PLANS; i++)
        plan_call(&random, i % 2, i % 32 < 2);
}

static bool has_amd_limits(const backend *self) {
    return self->device.kind == LF_DEVICE_EMULATOR && self->device.index == 64;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_plan_fits)};
    return run_on_backends(tests, LF_LENGTH(tests), has_amd_limits);
}
