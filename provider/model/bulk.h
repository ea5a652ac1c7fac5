// CPUs, memory and a count of pods: all that tells one size of a shape from another. It is plain
// numbers, since every size is tried against every need. Value type.
#pragma once

#include <algorithm>

#include "provider/model/kube/quantity.h"

namespace provider {

struct Bulk {
  static Bulk Of(const Resources& amounts) {
    return {AmountOf(amounts, "cpu").value(), AmountOf(amounts, "memory").value(),
            AmountOf(amounts, "pods").value()};
  }
  static Bulk OfPod(const Resources& requests) {
    Bulk bulk = Of(requests);
    bulk.pods = 1;
    return bulk;
  }

  Bulk operator+(const Bulk& other) const {
    return {cpu + other.cpu, memory + other.memory, pods + other.pods};
  }
  Bulk operator-(const Bulk& other) const {
    return {cpu - other.cpu, memory - other.memory, pods - other.pods};
  }
  bool Holds(const Bulk& other) const {
    return cpu >= other.cpu && memory >= other.memory && pods >= other.pods;
  }
  // How many of `room` it would fill, if it could be cut anywhere.
  double Over(const Bulk& room) const {
    const auto share = [](double amount, double of) { return amount > 0 ? amount / of : 0; };
    return std::max({share(cpu, room.cpu), share(memory, room.memory), share(pods, room.pods)});
  }

  double cpu = 0;
  // In bytes.
  double memory = 0;
  double pods = 0;

  auto operator<=>(const Bulk&) const = default;
};

}  // namespace provider
