# The data files become string constants.
foreach(name shapes gpus prices)
  file(READ data/${name}.yaml ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/${name}.yaml)
endforeach()
configure_file(builtin_catalog.inc.in builtin_catalog.inc @ONLY)

project_library(config
  SOURCES
    autoscaler_args.cc autoscaler_flags.cc catalog.cc chart_values.cc discovery.cc families.cc
    layers.cc limits.cc pool_rules.cc pool_settings.cc prices.cc replace_settings.cc requirements.cc
    settings.cc socket_address.cc yaml.cc
  LINK gpu http yaml-cpp PkgConfig::RE2)
target_include_directories(config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
