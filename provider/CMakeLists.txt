add_subdirectory(config)
add_subdirectory(pools)
add_subdirectory(templates)
add_subdirectory(groups)
add_subdirectory(server)
add_subdirectory(cli)

project_executable(oci-autoscaler-provider SOURCES main.cc LINK cli)
install(TARGETS oci-autoscaler-provider)
