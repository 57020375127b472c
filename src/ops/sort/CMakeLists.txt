target_sources(lanefold PRIVATE order.c reference.c sort.c)

add_subdirectory(columns)
add_subdirectory(cpu)
add_subdirectory(gpu)
