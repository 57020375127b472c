target_sources(lanefold PRIVATE merge.c reference.c search.c)

add_subdirectory(cpu)
add_subdirectory(gpu)
