// The caches that all backends share. Thread-safe.
#pragma once

#include "cache/image_getter.h"
#include "cache/instance_getter.h"
#include "cache/shape_getter.h"

namespace provider {

struct Getters {
  cache::ShapeGetter shapes;
  cache::ImageGetter images;
  cache::InstanceGetter instances;
};

}  // namespace provider
