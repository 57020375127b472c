target_sources(lanefold PRIVATE plan.c reference.c topk.c)

add_subdirectory(cpu)
add_subdirectory(gpu)
