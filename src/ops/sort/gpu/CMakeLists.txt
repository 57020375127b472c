target_sources(lanefold PRIVATE run.c)

add_subdirectory(buckets)
add_subdirectory(radix)
add_subdirectory(rows)
add_subdirectory(short)
