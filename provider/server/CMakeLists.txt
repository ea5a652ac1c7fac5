project_library(server
  SOURCES
    certificates.cc dispatcher.cc expander_request.cc expander_server.cc listener.cc self_signed.cc
    server.cc service.cc tls_files.cc tls_secrets.cc wire.cc
  LINK fleet protos absl::synchronization gRPC::grpc++_reflection OpenSSL::SSL)
