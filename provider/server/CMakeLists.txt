project_library(server SOURCES server.cc service.cc wire.cc
                LINK groups protos gRPC::grpc++_reflection OpenSSL::SSL)
