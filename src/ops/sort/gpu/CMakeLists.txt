target_sources(lanefold PRIVATE run.c)

add_subdirectory(radix)
add_subdirectory(rows)
