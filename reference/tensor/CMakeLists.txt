target_sources(dt_reference_objects PRIVATE autograd.c create.c derivatives.c
               function_derivatives.c lifetime.c operations.c quantized.c row_derivatives.c
               settings.c snap.c tags.c traits.c views.c)

add_subdirectory(../tests/library tests)
