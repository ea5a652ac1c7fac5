project_library(base
  SOURCES
    clock.cc digest.cc files.cc ini.cc json.cc json_text.cc status.cc subprocess.cc thread.cc
    work_queue.cc
  LINK absl::status absl::statusor absl::strings absl::str_format absl::time absl::hash
       Boost::headers Threads::Threads)
target_link_libraries(base PRIVATE cpprestsdk::cpprest glog::glog OpenSSL::Crypto PkgConfig::INIH
                                   PkgConfig::RE2)
# Otherwise cpprestsdk defines a macro named U.
target_compile_definitions(base PRIVATE _TURN_OFF_PLATFORM_STRING)
