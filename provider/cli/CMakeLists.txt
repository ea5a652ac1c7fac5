project_library(cli SOURCES config_reloader.cc flags.cc inspect.cc serve.cc session.cc
                LINK inspect monitoring server)
target_link_libraries(cli PRIVATE CLI11::CLI11)
# CLI11 is all templates, and runs once.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(cli PRIVATE PROVIDER_VERSION="${PROJECT_VERSION}")
