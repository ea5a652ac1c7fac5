project_library(server SOURCES dispatcher.cc server.cc service.cc tls_files.cc wire.cc
                LINK groups protos absl::synchronization gRPC::grpc++_reflection OpenSSL::SSL)
