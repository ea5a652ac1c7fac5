find_package(civetweb CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
project_library(monitoring
  SOURCES http_server.cc logging.cc metrics.cc pages.cc replacement_json.cc status_page.cc
  LINK fleet civetweb::civetweb prometheus-cpp::core)
