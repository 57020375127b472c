/* The tuning table of compaction on the CPU. No number here can change a result. */
#pragma once

enum {
    LF_LINK_BYTES = 128 << 10, /* of items, which are read twice and so must stay in the cache */
    LF_LINK_WORDS = 512,       /* at most */
    LF_BATCH_WORDS = 16,       /* whose items are gathered or listed at a time */
    LF_SPARSE_WORD = 4,        /* with so few flags set, a word's items are taken one by one */
    LF_ITEM_COST = 2,          /* an item is as much work as reading its bytes and this many more */
    LF_COMPACT_PREFETCH_BYTES = 2 << 10
};
