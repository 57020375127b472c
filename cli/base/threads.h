/* Running one function on several threads. */
#pragma once

#include <stddef.h>

/* As many as the library uses. */
size_t thread_count(void);

/* Calls `task` with each index under `count`, all at once, and waits. Index 0 is on this thread. */
void run_on_threads(size_t count, void (*task)(size_t index, void *user), void *user);

/* Since some fixed moment. */
double seconds_now(void);
