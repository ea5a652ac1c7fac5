project_library(gpu
  SOURCES
    biren.cc device_plugin.cc dra.cc hami.cc inventory.cc mig.cc sharing.cc stack.cc
    tensor_fusion.cc
  LINK model)
