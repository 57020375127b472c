/* The kernels that depend on the width of a word alone. */
#include "ops/sort/cpu/kernels/digits.h"
#include "ops/sort/cpu/kernels/few.h"
#include "ops/sort/cpu/kernels/moves.h"
#include "ops/sort/cpu/kernels/rows.h"
#include "ops/sort/cpu/kernels/runs.h"

const lf_sort_word_kernels LF_KERNEL_NAME(lf_sort) = {
    sort,  sort_rows,     split_far,     pivot,     falls,       any_row_falls,
    turn,  survey,        digits,        tally,     look_up,     tag,
    untag, number_places, write_indices, transpose, VECTOR_LANES};
