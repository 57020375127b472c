target_sources(lanefold PRIVATE gather.c plan.c reference.c)

add_subdirectory(copy)
