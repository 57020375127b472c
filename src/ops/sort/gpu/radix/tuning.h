/* The tuning table of the GPU's radix sort, with registers*.csv. No number here can change a
 * result. They were chosen on an H100 and an H200. */
#pragma once

/* Keys that a thread holds. The runs that a pass writes are that long, and short ones are slow. */
#define LF_RADIX_MOST_EACH(key_size) ((key_size) == 8 ? 24 : (key_size) == 4 ? 44 : 28)
#define LF_RADIX_BLOCKS(key_size) ((key_size) == 4 ? 2 : 3) /* a multiprocessor, at most */
#define LF_RADIX_ROW_KEYS(key_size) ((key_size) < 4 ? (key_size) << 19 : 1 << 21) /* at least */
#define LF_RADIX_THREADS(key_size) 256

enum {
    LF_RADIX_SHORTEST = 8193,         /* keys */
    LF_RADIX_GROUP = 4,               /* keys that a thread works on together */
    LF_RADIX_BLOCK_BYTES = 113 << 10, /* of shared memory, so that two always fit */
    LF_RADIX_SPREAD = 2,              /* tiles shrink until each multiprocessor has this many */
    LF_RADIX_CROWD = 12,       /* with more lanes on one digit, ballots are quicker than atomics */
    LF_RADIX_WIDEST_TEAM = 32, /* threads that copy one value */
};

/* See look_back.h. */
enum {
    LF_RADIX_BAND = 16,    /* tiles */
    LF_RADIX_WINDOW = 4,   /* bands that are read at once */
    LF_RADIX_STRETCH = 16, /* tiles for each multiprocessor */
    LF_RADIX_LONGEST_STRETCH = 4096,
};

/* See mend.h. A mend takes over once a key is expected to share its high digits with so few others,
 * and to occur so seldom. */
static constexpr float LF_RADIX_MEAN_RUN = 0.6F, LF_RADIX_MEAN_RUN_OF_PAIRS = 2;
static constexpr float LF_RADIX_REPEATS = 4;
static constexpr float LF_RADIX_TWINS = 3;          /* times as many as expected, and one */
static constexpr float LF_RADIX_SLACK_A_KEY = 1.5F; /* of the longest bunch expected */
enum {
    LF_RADIX_SLACK = 96,        /* besides */
    LF_RADIX_SLACK_PARTS = 4,   /* it takes at most one of these, of a tile */
    LF_RADIX_REACH = 48,        /* the longest run that is mended */
    LF_RADIX_SAMPLED = 1 << 20, /* so many keys are sampled for twins: see twins.h */
    LF_RADIX_SAMPLE_EACH = 4,
    LF_RADIX_MENDED_SIZE = 8, /* narrower keys would be spared no more than it costs */
};

#define LF_SURVEY_EACH(key_size) ((key_size) == 8 ? 8 : 16)
enum {
    LF_SURVEY_THREADS = 1024,
    LF_SURVEY_SHARE = 4096, /* keys for a block, at least */
    LF_SURVEY_COLUMNS = 32,
    LF_SURVEY_FEW_COLUMNS = 8, /* for a short line, where clearing them would take too long */
};
