# project_library and project_executable: a target with this project's warnings, whose sources
# join the `tidy` target.
#
#   project_library(NAME SOURCES a.cc b.cc LINK other_target)

find_program(CLANG_TIDY clang-tidy-22)
add_custom_target(tidy)

# Most of clang-tidy's time goes on library headers, so a target's sources are checked as one file,
# and its private names must differ between files. Only under this name does the analyzer look into
# included sources. Nothing need be compiled first.
function(add_to_tidy name)
  if(NOT CLANG_TIDY)
    return()
  endif()
  set(unified ${CMAKE_CURRENT_BINARY_DIR}/UnifiedSource-${name}.cc)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"  // NOLINT\n")
  string(JOIN "" includes ${ARGN})
  file(CONFIGURE OUTPUT ${unified} CONTENT "${includes}")

  # Never built: it only puts that file into compile_commands.json.
  add_library(${name}_unified OBJECT EXCLUDE_FROM_ALL ${unified})
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET ${name}_unified PROPERTY ${property} $<TARGET_PROPERTY:${name},${property}>)
  endforeach()

  add_custom_command(
    OUTPUT ${unified}.tidy
    COMMAND ${CLANG_TIDY} --quiet --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy
            -p ${PROJECT_BINARY_DIR} ${unified}
            # It drops the usual spellings of these two.
            --extra-arg=-Wp,-MD,${unified}.d --extra-arg=--output=${unified}.tidy
    COMMAND ${CMAKE_COMMAND} -E touch ${unified}.tidy
    DEPENDS ${PROJECT_SOURCE_DIR}/.clang-tidy
    DEPFILE ${unified}.d
    COMMENT "clang-tidy ${name}")
  add_custom_target(${name}_tidy DEPENDS ${unified}.tidy)
  add_dependencies(${name}_tidy generated_protos)
  add_dependencies(tidy ${name}_tidy)
endfunction()

function(configure_project_target name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  # Designated initializers leave fields at their defaults on purpose.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                         $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>
                                         $<$<BOOL:${WARNINGS_AS_ERRORS}>:-Werror>)
  # Clang warns about a call inside GCC 12's std::stable_sort. GCC still checks ours.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  add_to_tidy(${name} ${ARG_SOURCES})
  # Most of the compiler's time also goes on library headers, so sources are compiled in batches.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  # CMake includes them by their full paths, which would keep checkouts from sharing ccache.
  target_compile_options(${name} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                                         $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

function(project_library name)
  add_library(${name} STATIC)
  configure_project_target(${name} ${ARGN})
endfunction()

function(project_executable name)
  add_executable(${name})
  configure_project_target(${name} ${ARGN})
endfunction()
