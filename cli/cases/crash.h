/* Says which cases were running when the process died. A GPU runtime may abort at a bad access,
 * and a kernel that hangs ends with an interrupt. */
#pragma once

enum { MOST_WORKERS = 16 };

void watch_for_crashes(void);

/* What to print for the calling thread, or null for nothing. The text must outlive its use. */
void set_crash_note(int worker, const char *note);
