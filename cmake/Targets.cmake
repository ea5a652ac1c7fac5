# project_library and project_executable: a target with this project's warnings, whose sources
# join the `tidy` target.
#
#   project_library(NAME SOURCES a.cc b.cc LINK other_target)

find_program(CLANG_TIDY clang-tidy-19)
add_custom_target(tidy)

# A file is checked again only when its object file was rebuilt, which covers its headers too.
function(add_to_tidy name)
  if(NOT CLANG_TIDY)
    return()
  endif()
  set(stamps)
  foreach(source IN LISTS ARGN)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/${source}.o)
    add_custom_command(
      OUTPUT ${object}.tidy
      COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      COMMAND ${CMAKE_COMMAND} -E touch ${object}.tidy
      DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
      COMMENT "clang-tidy ${name}: ${source}")
    list(APPEND stamps ${object}.tidy)
  endforeach()
  add_custom_target(${name}_tidy DEPENDS ${stamps})
  add_dependencies(tidy ${name}_tidy)
endfunction()

function(configure_project_target name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  # Designated initializers leave fields at their defaults on purpose.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wshadow=local -Wno-missing-field-initializers
                                         $<$<BOOL:${WARNINGS_AS_ERRORS}>:-Werror>)
  add_to_tidy(${name} ${ARG_SOURCES})
endfunction()

function(project_library name)
  add_library(${name} STATIC)
  configure_project_target(${name} ${ARGN})
endfunction()

function(project_executable name)
  add_executable(${name})
  configure_project_target(${name} ${ARGN})
endfunction()
