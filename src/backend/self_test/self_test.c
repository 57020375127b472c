/* Runs kernel.c, and compares what each thread saw with what it should have. */
#include "backend/self_test/self_test.h"

#include "backend/launch.h"
#include "backend/self_test/record.h"
#include "core/error.h"

#include <float.h>

static lf_module module = {"self_test_u32", (const char *const[]){"self_test"}};

static const char *const subjects[LF_OBSERVATIONS] = {
    [LF_SEEN_WAVE] = "the wave size",
    [LF_SEEN_SHUFFLES] = "shuffles",
    [LF_SEEN_BALLOTS] = "ballots",
    [LF_SEEN_BARRIERS] = "barriers",
    [LF_SEEN_SHARED_SUM] = "atomics in shared memory",
    [LF_SEEN_SUBNORMAL] = "subnormal numbers",
    [LF_SEEN_QUOTIENT] = "division",
    [LF_SEEN_TICKET] = "tickets",
    [LF_SEEN_LOOK_BACK] = "the look-back",
};

/* In pinned memory. */
typedef struct report {
    lf_test_record record;
    uint64_t stored_sum;
} report;

static uint32_t right_shuffles(uint32_t state, uint32_t block, uint32_t thread, uint32_t width) {
    uint32_t lane = thread % width;
    const uint32_t sources[] = {(thread * 5 + 3) % width, width - 1 - lane, lane ? lane - 1 : 0,
                                lane | width / 2};
    for (int i = 0; i < 4; i++)
        state = lf_test_mix(state, lf_test_word(block, thread - lane + sources[i]));
    return state;
}

static uint32_t right_ballot(uint32_t state, uint32_t block, uint32_t thread, uint32_t width) {
    uint64_t votes = 0;
    for (uint32_t lane = 0; lane < width; lane++)
        votes |= (uint64_t)(lf_test_word(block, (thread & -width) + lane) & 1) << lane;
    return lf_test_mix(state, votes);
}

static uint32_t block_sum(uint32_t block) {
    uint32_t sum = 0;
    for (uint32_t thread = 0; thread < LF_TEST_THREADS; thread++)
        sum += lf_test_word(block, thread);
    return sum;
}

/* Floats are literal bits, since the calling thread may flush subnormals. */
static uint32_t right_value(const lf_test_record *record, lf_observation what, uint32_t wave_size,
                            uint32_t block, uint32_t thread) {
    uint32_t ticket = record->seen[LF_SEEN_TICKET][block][0];
    switch (what) {
    case LF_SEEN_WAVE: return wave_size << 8 | thread % wave_size;
    case LF_SEEN_SHUFFLES:
        return right_shuffles(right_shuffles(0, block, thread, LF_TEST_NARROW_WARP), block, thread,
                              wave_size);
    case LF_SEEN_BALLOTS:
        return right_ballot(right_ballot(0, block, thread, LF_TEST_NARROW_WARP), block, thread,
                            wave_size);
    case LF_SEEN_BARRIERS:
        return lf_test_word(block, (thread + LF_TEST_BARRIER_ROUNDS * LF_TEST_BARRIER_STEP) %
                                       LF_TEST_THREADS);
    case LF_SEEN_SHARED_SUM: return thread ? record->seen[what][block][0] : block_sum(block);
    case LF_SEEN_SUBNORMAL: return 4;
    case LF_SEEN_QUOTIENT: return 0x3FD55555;
    case LF_SEEN_TICKET: return ticket;
    default:
        return thread < ticket ? lf_test_mix(0, (uint64_t)lf_test_word(thread, 0) << 32 | thread)
                               : 0;
    }
}

static lf_status expect(const char *subject, uint64_t seen, uint64_t right) {
    if (seen == right)
        return LF_OK;
    return LF_FAIL(LF_ERROR_DRIVER, "%s gave %#llx, not %#llx", subject, (unsigned long long)seen,
                   (unsigned long long)right);
}

static lf_status judge_threads(const lf_test_record *record, lf_observation what,
                               uint32_t wave_size) {
    for (uint32_t block = 0; block < LF_TEST_BLOCKS; block++)
        for (uint32_t thread = 0; thread < LF_TEST_THREADS; thread++)
            if (expect(subjects[what], record->seen[what][block][thread],
                       right_value(record, what, wave_size, block, thread)) != LF_OK)
                return LF_FAIL(LF_ERROR_DRIVER, "%s, in thread %u of block %u", lf_last_error(),
                               thread, block);
    return LF_OK;
}

static lf_status judge(const report *self, uint32_t wave_size) {
    const lf_test_record *record = &self->record;
    uint32_t sum = 0;
    uint64_t tickets = 0;
    for (uint32_t block = 0; block < LF_TEST_BLOCKS; block++) {
        sum += block_sum(block);
        tickets |= 1ULL << record->seen[LF_SEEN_TICKET][block][0] % 64;
    }
    for (lf_observation what = 0; what < LF_SEEN_LOOK_BACK; what++)
        LF_TRY(judge_threads(record, what, wave_size));
    LF_TRY(expect("atomics in device memory", record->atomic_sum, sum));
    LF_TRY(expect("the set of tickets", tickets, (1ULL << LF_TEST_BLOCKS) - 1));
    LF_TRY(judge_threads(record, LF_SEEN_LOOK_BACK, wave_size));
    LF_TRY(expect("the last block to arrive", record->gathered_sum, sum));
    LF_TRY(expect("a store to the host", self->stored_sum, sum));
    return record->clock_moved ? LF_OK : LF_FAIL(LF_ERROR_DRIVER, "the clock stands still");
}

static lf_status run(lf_context *context, lf_test_record *record, report *result) {
    lf_test_arguments arguments = {record, &result->stored_sum, FLT_TRUE_MIN, 3};
    lf_grid grid = {LF_TEST_BLOCKS, LF_TEST_THREADS, LF_TEST_THREADS * sizeof(uint32_t)};
    result->stored_sum = 0;
    LF_TRY(lf_zero(context, record, sizeof *record));
    LF_TRY(lf_launch(context, &module, 0, grid, &arguments, sizeof arguments));
    LF_TRY(lf_copy(context, &result->record, record, sizeof *record));
    LF_TRY(lf_synchronize(context));
    return judge(result, (uint32_t)context->processor->info.wave_size);
}

lf_status lf_self_test_on(const lf_processor *processor, void *stream) {
    const lf_backend *backend = processor->backend;
    void *record = nullptr, *result = nullptr;
    lf_status status =
        backend->allocate(processor, LF_DEVICE_MEMORY, sizeof(lf_test_record), &record);
    if (status == LF_OK)
        status = backend->allocate(processor, LF_PINNED_MEMORY, sizeof(report), &result);
    if (status == LF_OK)
        status = run(&(lf_context){.processor = processor, .stream = stream}, record, result);
    if (result)
        backend->release(processor, stream, LF_PINNED_MEMORY, result);
    if (record)
        backend->release(processor, stream, LF_DEVICE_MEMORY, record);
    if (status == LF_OK)
        return LF_OK;
    return LF_FAIL(status, "%s failed its self-test: %s", processor->info.name, lf_last_error());
}

lf_status lf_self_test(lf_context *context) {
    LF_TRY(lf_context_begin(context));
    const lf_processor *processor = context->processor;
    if (lf_context_is_cpu(context))
        return LF_FAIL(LF_ERROR_ARGUMENT, "the self-test is for GPUs, and the context is on cpu");
    uint64_t capture;
    LF_TRY(processor->backend->capture(processor, context->stream, &capture));
    if (capture)
        return LF_FAIL(LF_ERROR_ARGUMENT, "the self-test waits, so it cannot be captured");
    return lf_self_test_on(processor, context->stream);
}
