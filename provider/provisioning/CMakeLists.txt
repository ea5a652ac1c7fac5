project_library(provisioning SOURCES requests.cc room.cc LINK replacement)
