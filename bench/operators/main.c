/* The arguments, memory and clock of bench_operators and bench_functions. */
#include "harness.h"

#include <time.h>

enum { BATCHES = 7, PEER_SCRATCH_BYTES = 128 << 20 };

void check_peer(int status) {
    if (status == 0)
        return;
    fprintf(stderr, "CUB failed with status %d\n", status);
    exit(EXIT_FAILURE);
}

static double microseconds_now(const arrays *on) {
    struct timespec now;
    check(lf_synchronize(on->context));
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* The median of batches of about 3 ms. */
static double microseconds(const arrays *on, timed_call *call, const void *argument,
                           contender who) {
    double times[BATCHES];
    call(argument, who);
    for (int batch = 0, calls = 4; batch < BATCHES; batch++) {
        double start = microseconds_now(on);
        for (int i = 0; i < calls; i++)
            call(argument, who);
        times[batch] = (microseconds_now(on) - start) / calls;
        calls = 1 + (int)(3000 / times[batch]);
    }
    qsort(times, BATCHES, sizeof *times, compare);
    return times[BATCHES / 2];
}

static void copy(const void *argument, contender) {
    const arrays *on = argument;
    check(lf_copy(on->context, on->output, on->input, on->bytes));
}

void report(const arrays *on, const char *name, const char *operation, size_t traffic,
            timed_call *call, const void *argument) {
    double limit = microseconds(on, copy, on, LANEFOLD) * (double)traffic / 2 / (double)on->bytes;
    double own = microseconds(on, call, argument, LANEFOLD);
    double cub = on->has_peer ? microseconds(on, call, argument, CUB) : 0;
    printf("%-20s %-6s %11zu %9.1f %9.1f %6.2f %5.0f%%\n", name, operation, on->bytes, own, cub,
           cub / own, 100 * limit / own);
}

static bool measure_size(arrays on) {
    on.scratch_bytes = on.bytes + PEER_SCRATCH_BYTES;
    on.ours = malloc(on.bytes);
    on.theirs = malloc(on.bytes);
    check(lf_allocate(on.context, on.bytes, &on.input));
    check(lf_allocate(on.context, on.bytes, &on.output));
    check(lf_allocate(on.context, on.scratch_bytes, &on.scratch));
    bool right = on.ours && on.theirs && measure(&on);
    check(lf_free(on.context, on.input));
    check(lf_free(on.context, on.output));
    check(lf_free(on.context, on.scratch));
    free(on.ours);
    free(on.theirs);
    return right;
}

int main(int count, char **arguments) {
    char *defaults[] = {"14", "19", "22", "26", "30", nullptr};
    lf_device device;
    lf_context *context;
    check(lf_device_parse(count > 1 ? arguments[1] : "cuda", &device));
    check(lf_context_create(device, nullptr, &context));
    printf("%-27s %11s %9s %9s %6s %6s\n", "", "bytes", "us", "CUB, us", "ratio", "limit");
    for (char **size = count > 2 ? arguments + 2 : defaults; *size; size++) {
        long power = strtol(*size, nullptr, 10);
        if (power < 6 || power > 30) {
            fprintf(stderr, "LOG2_BYTES is \"%s\", but must be 6 to 30\n", *size);
            return 2;
        }
        if (!measure_size((arrays){context, device.kind == LF_DEVICE_CUDA, 1ULL << power})) {
            fputs("the last results differ from CUB's, or host memory ran out\n", stderr);
            return EXIT_FAILURE;
        }
    }
    lf_context_destroy(context);
    return EXIT_SUCCESS;
}
