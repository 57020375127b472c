/* The tuning table of the GPU's radix sort, with registers*.csv. No number here can change a
 * result. They were chosen on an H200. */
#pragma once

/* A pass is bound by how short the runs are that it writes, so tiles are large. */
#define LF_RADIX_THREADS(key_size) 512
#define LF_RADIX_MOST_EACH(key_size) ((key_size) == 8 ? 16 : 28)
#define LF_SURVEY_EACH(key_size) ((key_size) == 8 ? 8 : 16)

enum {
    LF_RADIX_SHORTEST = 8193,         /* keys */
    LF_RADIX_BLOCKS = 2,              /* for each multiprocessor */
    LF_RADIX_BLOCK_BYTES = 113 << 10, /* of shared memory, so that so many fit */
    LF_RADIX_SPREAD = 1,   /* the tiles of a short line shrink until each unit has this many */
    LF_RADIX_STRETCH = 16, /* tiles for each multiprocessor: see look_back.h */
    LF_RADIX_WINDOW = 4,   /* tiles that a look-back reads at once */
    LF_RADIX_CROWD = 12,   /* with more lanes on one digit, ballots are quicker than atomics */
    LF_RADIX_REACH = 32,   /* the longest run that a mend sorts */
    LF_RADIX_SUSPECT = 5,  /* a run that reaches so far may well be too long */
    LF_RADIX_GROUP = 4,    /* keys that a thread works on together */
};

/* The keys that may be expected to share a key's high digits, for a mend to take over. */
static constexpr float LF_RADIX_MEAN_RUN = 2.5F;

enum {
    LF_SURVEY_THREADS = 1024,
    LF_SURVEY_COLUMNS = 32,
    LF_SURVEY_FEW_COLUMNS = 8, /* for a short line, where clearing them would take too long */
};
