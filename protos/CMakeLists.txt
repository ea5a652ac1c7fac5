set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
set(schemas expander.proto externalgrpc.proto health.proto kubernetes.proto node_head.proto)
list(TRANSFORM schemas PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(generated expander.pb.cc expander.grpc.pb.cc externalgrpc.pb.cc externalgrpc.grpc.pb.cc
              health.pb.cc health.grpc.pb.cc kubernetes.pb.cc node_head.pb.cc)
list(TRANSFORM generated PREPEND ${out}/protos/)

add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} -I ${Protobuf_INCLUDE_DIR} --cpp_out ${out}
          --grpc_out ${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${schemas}
  DEPENDS ${schemas})

add_custom_target(generated_protos DEPENDS ${generated})

add_library(protos STATIC ${generated})
add_dependencies(protos generated_protos)
target_include_directories(protos SYSTEM PUBLIC ${out})
target_link_libraries(protos PUBLIC gRPC::grpc++ protobuf::libprotobuf)
