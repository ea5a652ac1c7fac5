find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

project_executable(bench-floor SOURCES bench/cpp/floor.cc LINK protos absl::synchronization)

# Optimising the tests would take longer than it saves.
add_compile_options(-O0)

project_library(test_support SOURCES support/scratch.cc LINK ocisdk GTest::gmock)

project_executable(unit_tests
  SOURCES
    unit/auth_test.cc unit/connection_test.cc unit/node_group_model_test.cc
    unit/node_group_test.cc unit/settings_test.cc unit/gpu_and_price_test.cc
    unit/template_test.cc unit/transport_test.cc unit/watching_test.cc
    unit/round_trip_test.cc unit/user_data_test.cc unit/node_keeper_test.cc
    unit/node_gaps_test.cc unit/backend_test.cc unit/group_parts_test.cc
    unit/node_registry_test.cc unit/learning_test.cc unit/launch_history_test.cc
    unit/exec_plugin_test.cc unit/history_test.cc unit/iam_test.cc unit/migration_test.cc
    unit/scheduling_test.cc unit/headroom_test.cc unit/choice_test.cc
    unit/family_test.cc unit/creation_model_test.cc unit/dra_test.cc
    unit/replacement_test.cc unit/replacement_search_test.cc unit/replacement_model_test.cc
    unit/replace_settings_test.cc unit/requirements_test.cc unit/sizing_test.cc
    unit/allowance_test.cc unit/provisioning_test.cc unit/listed_pools_test.cc
    unit/plan_test.cc unit/watch_test.cc unit/stored_formats_test.cc
    unit/pool_progress_test.cc unit/tls_secrets_test.cc fuzz/seeds_test.cc
  LINK cli fuzz_targets test_support OpenSSL::SSL GTest::gmock_main)

target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Apart, so that ThreadSanitizer need not build gRPC's side of the provider.
project_executable(concurrency_tests
  SOURCES unit/fleet_test.cc unit/shape_getter_test.cc unit/work_queue_test.cc
  LINK fleet test_support GTest::gmock_main)

project_executable(integration_tests
  SOURCES
    integration/failure_test.cc integration/process.cc integration/service_test.cc
    integration/membership_test.cc integration/profile_test.cc integration/sign_in_test.cc
    integration/soak_test.cc integration/stack.cc integration/commands_test.cc
    integration/monitoring_test.cc integration/tls_test.cc integration/limits_test.cc
    integration/acceptance_test.cc integration/outdated_test.cc integration/day_two_test.cc
    integration/headroom_test.cc integration/expander_test.cc integration/family_test.cc
    integration/socket_test.cc integration/family_stress_test.cc integration/family_model_test.cc
    integration/requirements_test.cc
  LINK protos test_support GTest::gmock_main)
target_compile_definitions(integration_tests PRIVATE BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(integration_tests acceptance oci-autoscaler-provider oci-sim)

project_library(fuzz_targets SOURCES fuzz/targets.cc LINK inspect server test_support)
if(SANITIZE MATCHES fuzzer)
  project_executable(fuzz SOURCES fuzz/targets.cc LINK inspect server test_support)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

foreach(suite unit concurrency integration)
  # The timeout ends a hang. On a busy machine the random histories alone take ten minutes.
  gtest_discover_tests(${suite}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${suite} TIMEOUT 1800)
endforeach()
