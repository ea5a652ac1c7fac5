project_library(ocisdk
  SOURCES
    auth/config_file.cc auth/crypto.cc auth/federated_sources.cc auth/file_sources.cc
    auth/renewing_credentials.cc auth/signer.cc
    base/clock.cc base/files.cc base/ids.cc base/ini.cc base/json.cc base/json_text.cc
    base/status.cc
    http/connection.cc http/cpprest_transport.cc http/error.cc http/rate_limiter.cc http/retry.cc
    http/proxy.cc http/url.cc
    services/cluster_networks.cc services/network.cc
    services/compute.cc services/container_engine.cc services/instance_pools.cc
    services/regions.cc services/tags.cc services/work_requests.cc
  LINK absl::status absl::statusor absl::strings absl::str_format absl::time absl::hash
       Threads::Threads)
target_link_libraries(ocisdk PRIVATE cpprestsdk::cpprest OpenSSL::SSL OpenSSL::Crypto)
# Otherwise cpprestsdk defines a macro named U.
target_compile_definitions(ocisdk PRIVATE _TURN_OFF_PLATFORM_STRING)
