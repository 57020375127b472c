/* The checker's kernels. Each takes any grid, and strides over its batch. */
#include "kernels/gpu.h"

#include "kernels/header.h"
#include "kernels/judge.h"
#include "kernels/sweep.h"

#include <lanefold/kernel/vendor.h>

LF_DEVICE uint32_t first_index(void) { return lf_block_index() * THREADS + lf_thread_index(); }
LF_DEVICE uint32_t stride(void) { return lf_block_count(0) * THREADS; }

LF_KERNEL(make_casts, THREADS, sweeping) {
    for (uint32_t pair = first_index(); pair < arguments.pairs; pair += stride())
        make_cast_pair(&arguments, pair);
}

LF_KERNEL(make_operands, THREADS, sweeping) {
    half_format half = half_format_of(arguments.task.from);
    lf_function function = arguments.task.function;
    for (uint32_t pair = first_index(); pair < arguments.pairs; pair += stride()) {
        uint32_t a = sweep_operand(&arguments, pair, 0), b = sweep_operand(&arguments, pair, 1);
        store_item(arguments.inputs[0], 4, pair, a);
        store_item(arguments.inputs[1], 4, pair, b);
        store_pair(arguments.expected, arguments.width, pair,
                   binary_result(half, function, a & 0xFFFFU, b & 0xFFFFU),
                   binary_result(half, function, a >> 16, b >> 16));
    }
}

LF_KERNEL(poison, THREADS, poisoning) {
    for (uint32_t i = first_index(); i < arguments.words; i += stride())
        arguments.memory[i] = POISON * 0x0101010101010101ULL;
}

LF_KERNEL(judge, THREADS, judging) {
    lf_check_tally tallies[2] = {};
    judge_groups(&arguments, first_index(), stride(), tallies);
    if (tallies[0].different + tallies[1].different == 0)
        return;
    lf_check_tally *place = arguments.tallies + 2 * (size_t)lf_device_add(arguments.finders, 1);
    place[0] = tallies[0];
    place[1] = tallies[1];
}

LF_KERNEL(call_scalars, THREADS, lf_check_batch) {
    LF_ROLLED
    for (uint32_t item = first_index(); item < (uint32_t)arguments.count; item += stride())
        call_header(&arguments, 1, item);
}

LF_KERNEL(call_pairs, THREADS, lf_check_batch) {
    LF_ROLLED
    for (uint32_t pair = first_index(); pair < (uint32_t)arguments.count / 2; pair += stride())
        call_header(&arguments, 2, pair);
}

LF_KERNEL(call_halves, THREADS, lf_check_batch) {
    LF_ROLLED
    for (uint32_t pair = first_index(); pair < (uint32_t)arguments.count / 2; pair += stride())
        convert_halves(&arguments, arguments.task.from, arguments.task.to, pair);
}

LF_KERNEL(list_instructions, THREADS, instruction_listing) {
    for (uint32_t number = first_index(); number < MOST_INSTRUCTIONS; number += stride())
        describe_instruction(number, &arguments.subjects[number]);
}

LF_KERNEL(call_instruction, THREADS, instruction_call) {
    LF_ROLLED
    for (uint32_t index = first_index(); index < arguments.calls; index += stride())
        call_instruction_at(&arguments, index);
}
