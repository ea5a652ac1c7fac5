project_library(cli
  SOURCES
    clean_up.cc cluster_jobs.cc commands.cc config_reloader.cc flags.cc pod_lookup.cc
    secret_keeper.cc serve.cc session.cc take_survey.cc
  LINK inspect monitoring server)
target_link_libraries(cli PRIVATE CLI11::CLI11)
target_compile_definitions(cli PRIVATE PROVIDER_VERSION="${PROJECT_VERSION}")
