project_executable(acceptance SOURCES main.cc trial.cc LINK cli)
target_compile_options(acceptance PRIVATE -O0)
