/* The emulator itself, on small kernels with known faults. Compiled at each wave size. */
#include "support/unit.h"

#include <lanefold/kernel/vendor.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 128, BLOCKS = 12, ITEMS = THREADS * BLOCKS, SHARED_BYTES = THREADS * 16 };

typedef enum flaw {
    NO_FLAW,
    NO_BARRIER,
    NO_STORE,
    BEFORE_THE_START,
    PAST_THE_END,
    EARLY_RETURN,
    OTHER_BARRIER,
    NO_WAIT,
    MISALIGNED,
    ABSENT_LANE,
    TOO_WIDE,
    NO_TICKET,
    NO_TICKET_OR_PAUSE,
} flaw;

typedef struct memory {
    alignas(16) uint32_t input[ITEMS * 4 + 1];
    uint32_t output[ITEMS], ticket;
    uint64_t prefixes[BLOCKS + 1];
} memory;

typedef struct job {
    memory *data;
    flaw flaw;
} job;

static uint32_t *own_output(job self) {
    return &self.data->output[lf_block_index() * THREADS + lf_thread_index()];
}

LF_KERNEL(mirror, THREADS, job) {
    uint32_t *shared = lf_shared_memory(), thread = lf_thread_index();
    if (arguments.flaw != NO_STORE)
        shared[thread] = thread;
    if (arguments.flaw == BEFORE_THE_START || arguments.flaw == PAST_THE_END)
        arguments.data->ticket = shared[arguments.flaw == PAST_THE_END ? SHARED_BYTES / 4 : -1];
    if (arguments.flaw == EARLY_RETURN && thread == 5)
        return;
    if (arguments.flaw == OTHER_BARRIER && thread == 5)
        lf_block_barrier();
    else if (arguments.flaw != NO_BARRIER)
        lf_block_barrier();
    *own_output(arguments) = shared[THREADS - 1 - thread] == THREADS - 1 - thread;
}

LF_KERNEL(stage, THREADS, job) {
    size_t first = 4 * (size_t)lf_thread_index();
    uint32_t *shared = (uint32_t *)lf_shared_memory() + first;
    lf_copy_async(shared, &arguments.data->input[first + (arguments.flaw == MISALIGNED)]);
    if (arguments.flaw != NO_WAIT)
        lf_copy_wait();
    *own_output(arguments) = shared[0] == first && shared[3] == first + 3;
}

/* Each group of 8 lanes loops a different number of times, and then the whole wave meets. */
LF_KERNEL(exchange, THREADS, job) {
    uint32_t thread = lf_thread_index(), wave = thread / LF_WAVE_SIZE;
    bool right = true;
    if (arguments.flaw == ABSENT_LANE && thread == 70)
        return;
    for (uint32_t round = 0; round <= thread / 8; round++) {
        right &= lf_shuffle_word(thread, round, 8) == thread / 8 * 8 + round % 8;
        right &= lf_warp_any(thread == 9, 8) == (thread / 8 == 1);
    }
    uint32_t width = arguments.flaw == TOO_WIDE ? 2 * LF_WAVE_SIZE : LF_WAVE_SIZE;
    right &= lf_shuffle_xor_word(thread, LF_WAVE_SIZE - 1, width) == (thread ^ (LF_WAVE_SIZE - 1));
    right &= lf_warp_any(thread == THREADS - 1, width) == (wave == THREADS / LF_WAVE_SIZE - 1);
    *own_output(arguments) = right;
}

/* Each block waits for the one before it. */
LF_KERNEL(chain, THREADS, job) {
    uint64_t *prefixes = arguments.data->prefixes;
    *own_output(arguments) = 1;
    if (lf_thread_index() != 0)
        return;
    uint32_t tile = lf_device_add(&arguments.data->ticket, 1);
    tile = arguments.flaw == NO_FLAW ? tile : lf_block_index();
    while (tile > 0 && lf_device_load(&prefixes[tile]) == 0)
        if (arguments.flaw != NO_TICKET_OR_PAUSE)
            lf_pause();
    *own_output(arguments) = lf_device_load(&prefixes[tile]) == tile;
    lf_device_store(&prefixes[tile + 1], tile + 1);
}

LF_KERNEL(arrival_order, THREADS, job) {
    *own_output(arguments) = lf_device_arrive(&arguments.data->ticket);
}

static const char *launch(const lf_emulator_kernel *kernel, flaw chosen, memory *data) {
    *data = (memory){};
    for (uint32_t i = 0; i < ITEMS * 4; i++)
        data->input[i] = i;
    return lf_emulator_launch(kernel, (uint32_t[]){BLOCKS, 1, 1}, SHARED_BYTES,
                              &(job){data, chosen});
}

/* The threads that saw what they should, or -1 if the launch failed. */
static int count_right(const lf_emulator_kernel *kernel, flaw chosen) {
    memory data;
    if (launch(kernel, chosen, &data))
        return -1;
    int right = 0;
    for (int i = 0; i < ITEMS; i++)
        right += data.output[i] == 1;
    return right;
}

/* A failed launch must leave the emulator usable. */
static void expect_report(const lf_emulator_kernel *kernel, flaw chosen, const char *words) {
    memory data;
    const char *report = launch(kernel, chosen, &data);
    if (!report || !strstr(report, words) || !strstr(report, kernel->name))
        fail_msg("expected \"%s\", but the report is: %s", words, report ? report : "none");
    assert_int_equal(count_right(kernel, NO_FLAW), ITEMS);
}

static void *run_sound_kernels(void *right) {
    for (int round = 0; round < 4; round++)
        *(int *)right +=
            count_right(&mirror_kernel, NO_FLAW) + count_right(&stage_kernel, NO_FLAW) +
            count_right(&exchange_kernel, NO_FLAW) + count_right(&chain_kernel, NO_FLAW);
    return nullptr;
}

static void sound_kernels_run_on_several_host_threads(void **) {
    pthread_t threads[3];
    int right[3] = {};
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, run_sound_kernels, &right[i]), 0);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], nullptr);
    for (int i = 0; i < 3; i++)
        assert_int_equal(right[i], 16 * ITEMS);
}

static void races_give_wrong_results(void **) {
    assert_in_range(count_right(&mirror_kernel, NO_BARRIER), 0, ITEMS / 2);
    assert_int_equal(count_right(&mirror_kernel, NO_STORE), 0);
    assert_int_equal(count_right(&stage_kernel, NO_WAIT), 0);
}

static void deadlocks_are_reported(void **) {
    expect_report(&mirror_kernel, EARLY_RETURN, "thread 5 has returned");
    expect_report(&mirror_kernel, OTHER_BARRIER, "divergent barrier");
    expect_report(&exchange_kernel, ABSENT_LANE, "for the rest of its");
    expect_report(&chain_kernel, NO_TICKET, "every resident block waits");
    expect_report(&chain_kernel, NO_TICKET_OR_PAUSE, "every resident block waits");
}

static void broken_preconditions_are_reported(void **) {
    expect_report(&stage_kernel, MISALIGNED, "not both aligned");
    expect_report(&exchange_kernel, TOO_WIDE, "for a warp of");
}

static void reading_outside_shared_memory_stops_the_program(void **) {
    for (flaw stray = BEFORE_THE_START; stray <= PAST_THE_END; stray++) {
        pid_t child = fork();
        if (child == 0) {
            signal(SIGSEGV, _exit);
            close(STDERR_FILENO);
            count_right(&mirror_kernel, stray);
            _exit(0);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_not_equal(status, 0);
    }
}

static void the_seed_decides_the_order(void **) {
    static memory runs[3];
    static const char *const seeds[] = {"7", "7", "8"};
    for (int i = 0; i < 3; i++) {
        setenv("LANEFOLD_EMULATOR_SEED", seeds[i], 1);
        assert_null(launch(&arrival_order_kernel, NO_FLAW, &runs[i]));
    }
    assert_memory_equal(runs[0].output, runs[1].output, sizeof runs[0].output);
    assert_memory_not_equal(runs[0].output, runs[2].output, sizeof runs[0].output);
    setenv("LANEFOLD_EMULATOR_SEED", "seven", 1);
    assert_non_null(launch(&arrival_order_kernel, NO_FLAW, &runs[0]));
    unsetenv("LANEFOLD_EMULATOR_SEED");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_kernels_run_on_several_host_threads),
        cmocka_unit_test(races_give_wrong_results),
        cmocka_unit_test(deadlocks_are_reported),
        cmocka_unit_test(broken_preconditions_are_reported),
        cmocka_unit_test(reading_outside_shared_memory_stops_the_program),
        cmocka_unit_test(the_seed_decides_the_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
