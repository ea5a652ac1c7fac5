project_executable(play-autoscaler SOURCES play_autoscaler.cc LINK protos absl::strings absl::time)
target_compile_options(play-autoscaler PRIVATE -O0)
