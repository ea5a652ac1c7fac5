set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
set(schemas ${CMAKE_CURRENT_SOURCE_DIR}/externalgrpc.proto ${CMAKE_CURRENT_SOURCE_DIR}/kubernetes.proto)
set(generated ${out}/protos/externalgrpc.pb.cc ${out}/protos/externalgrpc.grpc.pb.cc
              ${out}/protos/kubernetes.pb.cc)

add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} -I ${Protobuf_INCLUDE_DIR} --cpp_out ${out}
          --grpc_out ${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${schemas}
  DEPENDS ${schemas})

add_library(protos STATIC ${generated})
target_include_directories(protos SYSTEM PUBLIC ${out})
target_link_libraries(protos PUBLIC gRPC::grpc++ protobuf::libprotobuf)
