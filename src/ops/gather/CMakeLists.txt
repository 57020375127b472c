target_sources(lanefold PRIVATE gather.c plan.c reference.c sorting.c)

add_subdirectory(copy)
add_subdirectory(cpu)
add_subdirectory(gpu)
