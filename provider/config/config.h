// All that the user has said, and all that is built in. Value type.
#pragma once

#include "provider/config/catalog.h"
#include "provider/config/settings.h"

namespace provider {

struct Config {
  Settings settings;
  Catalog catalog;
  // Such as "us-ashburn-1".
  std::string region;
};

}  // namespace provider
