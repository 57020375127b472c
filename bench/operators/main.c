/* Usage: bench_operators [DEVICE [LOG2_BYTES...]]
 * Times users' operators, beside CUB's on an NVIDIA GPU. CUB's reduction may reorder its items, so
 * only its time counts; both of Lanefold's results must agree with CUB's scan. */
#include "../../examples/check.h"
#include "operators.h"

#include <string.h>
#include <time.h>

#define DECLARE(module, ...) extern lf_module module;
OPERATORS(DECLARE)
extern peer *const cub_peers[];

static const struct {
    const char *name;
    lf_module *module;
    size_t size, side;
} operators[] = {
#define ROW(module, item, combine, side) {#module, &(module), sizeof(item), side},
    OPERATORS(ROW)};

enum { BATCHES = 7, PEER_SCRATCH_BYTES = 128 << 20 };

typedef enum contender { COPY, LANEFOLD, CUB } contender;

typedef struct problem {
    lf_context *context;
    void *input, *output, *scratch;
    size_t number;
    int count;
    bool scans;
} problem;

static size_t bytes_of(const problem *self) {
    return (size_t)self->count * operators[self->number].size;
}

static void call(const problem *self, contender who) {
    lf_module *module = operators[self->number].module;
    size_t size = operators[self->number].size, scratch_bytes = PEER_SCRATCH_BYTES;
    if (who == COPY) {
        check(lf_copy(self->context, self->output, self->input, bytes_of(self)));
    } else if (who == LANEFOLD && self->scans) {
        check(lf_scan_custom(self->context, module, self->input, self->output, self->count, size,
                             nullptr));
    } else if (who == LANEFOLD) {
        check(lf_reduce_custom(self->context, module, self->input, self->output, self->count, size,
                               nullptr));
    } else if (cub_peers[self->number](self->scratch, &scratch_bytes, self->input, self->output,
                                       self->count, self->scans) != 0) {
        fputs("CUB failed\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static double microseconds_now(const problem *self) {
    struct timespec now;
    check(lf_synchronize(self->context));
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* The median of batches of about 3 ms. */
static double microseconds(const problem *self, contender who) {
    double times[BATCHES];
    call(self, who);
    for (int batch = 0, calls = 4; batch < BATCHES; batch++) {
        double start = microseconds_now(self);
        for (int i = 0; i < calls; i++)
            call(self, who);
        times[batch] = (microseconds_now(self) - start) / calls;
        calls = 1 + (int)(3000 / times[batch]);
    }
    qsort(times, BATCHES, sizeof *times, compare);
    return times[BATCHES / 2];
}

/* Odd on a matrix's diagonal and even below it, so that no product decays to 0. */
static void fill(const problem *self, uint32_t *words) {
    size_t side = operators[self->number].side;
    uint64_t state = 1;
    for (size_t i = 0; i < bytes_of(self) / sizeof *words; i++) {
        state = state * 6364136223846793005ULL + 1;
        size_t row = i / side % side, column = i % side;
        words[i] = (uint32_t)(state >> 32 & (row > column ? ~1U : ~0U)) | (row == column);
    }
    check(lf_copy(self->context, self->input, words, bytes_of(self)));
}

static void fetch(problem self, contender who, bool scans, char *items) {
    self.scans = scans;
    call(&self, who);
    check(lf_copy(self.context, items, self.output,
                  scans ? bytes_of(&self) : operators[self.number].size));
    check(lf_synchronize(self.context));
}

static bool agrees(const problem *self, char *ours, char *theirs) {
    size_t size = operators[self->number].size;
    fetch(*self, LANEFOLD, true, ours);
    fetch(*self, CUB, true, theirs);
    bool same = memcmp(ours, theirs, bytes_of(self)) == 0;
    fetch(*self, LANEFOLD, false, ours);
    return same && memcmp(ours, theirs + bytes_of(self) - size, size) == 0;
}

static bool measure(lf_context *context, size_t bytes, bool has_peer) {
    problem self = {context};
    char *ours = malloc(bytes), *theirs = malloc(bytes);
    bool right = ours && theirs;
    check(lf_allocate(context, bytes, &self.input));
    check(lf_allocate(context, bytes, &self.output));
    check(lf_allocate(context, PEER_SCRATCH_BYTES, &self.scratch));
    for (; right && self.number < sizeof operators / sizeof *operators; self.number++) {
        self.count = (int)(bytes / operators[self.number].size);
        fill(&self, (uint32_t *)ours);
        double copy = microseconds(&self, COPY);
        for (int scans = 0; scans < 2; scans++) {
            self.scans = scans;
            double own = microseconds(&self, LANEFOLD),
                   cub = has_peer ? microseconds(&self, CUB) : 0;
            printf("%-20s %-6s %11zu %9.1f %9.1f %6.2f %5.0f%%\n", operators[self.number].name,
                   scans ? "scan" : "reduce", bytes, own, cub, cub / own,
                   (scans ? 100 : 50) * copy / own);
        }
        right = !has_peer || agrees(&self, ours, theirs);
    }
    check(lf_free(context, self.input));
    check(lf_free(context, self.output));
    check(lf_free(context, self.scratch));
    free(ours);
    free(theirs);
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
        if (!measure(context, 1ULL << power, device.kind == LF_DEVICE_CUDA)) {
            fputs("the last results differ from CUB's, or host memory ran out\n", stderr);
            return EXIT_FAILURE;
        }
    }
    lf_context_destroy(context);
    return EXIT_SUCCESS;
}
