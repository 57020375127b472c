target_sources(lanefold PRIVATE call.c reference.c run.c runs.c select.c unique.c)

add_subdirectory(cpu)
add_subdirectory(gpu)
