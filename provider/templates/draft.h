// A template in the making, which remembers who last set each entry. Value type.
#pragma once

#include <string>

#include "provider/model/node_template.h"

namespace provider {

struct Draft {
  void Add(const std::string& origin, const NodeTemplate& part) {
    const auto overlay = [&](auto& values, auto& sources, const auto& over) {
      Overlay(values, over);
      for (const auto& entry : over) sources[entry.first] = origin;
    };
    overlay(node.labels, origins.labels, part.labels);
    overlay(node.taints, origins.taints, part.taints);
    overlay(node.capacity, origins.capacity, part.capacity);
    overlay(node.allocatable, origins.allocatable, part.allocatable);
    Overlay(node.annotations, part.annotations);
  }

  NodeTemplate node;
  TemplateOrigins origins;
};

}  // namespace provider
