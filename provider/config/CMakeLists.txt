# The data files become string constants.
foreach(name shapes gpus prices)
  file(READ data/${name}.yaml ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/${name}.yaml)
endforeach()
configure_file(builtin_catalog.inc.in builtin_catalog.inc @ONLY)

project_library(config 
  SOURCES catalog.cc discovery.cc layers.cc pool_rules.cc pool_settings.cc settings.cc yaml.cc
                LINK gpu pools pricing yaml-cpp)
target_include_directories(config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
