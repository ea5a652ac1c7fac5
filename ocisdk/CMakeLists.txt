add_subdirectory(values)

project_library(ocisdk
  SOURCES
    auth/config_file.cc auth/crypto.cc auth/federated_sources.cc auth/file_sources.cc
    auth/renewing_credentials.cc auth/signer.cc connection/connection.cc connection/error.cc
    connection/rate_limiter.cc connection/retry.cc services/compute.cc services/container_engine.cc
    services/instance_pools.cc services/limits.cc services/network.cc services/regions.cc
    services/work_requests.cc
  LINK http ocisdk_values)
target_link_libraries(ocisdk PRIVATE OpenSSL::Crypto)
