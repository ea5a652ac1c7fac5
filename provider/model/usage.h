// What machines come to, in the measures that users set limits in. Value types.
#pragma once

#include <array>
#include <limits>

namespace provider {

struct Usage {
  // As Kubernetes counts them.
  double cpu = 0;
  double memory_gb = 0;
  double gpus = 0;
  double hourly_price = 0;

  bool operator==(const Usage&) const = default;
};

struct Measure {
  // As the settings spell it.
  const char* name;
  double Usage::* amount;
  const char* unit;
};
inline constexpr std::array kMeasures = {
    Measure{"cpu", &Usage::cpu, ""}, Measure{"memory", &Usage::memory_gb, "Gi"},
    Measure{"gpus", &Usage::gpus, ""}, Measure{"pricePerHour", &Usage::hourly_price, ""}};

// As a limit it is none. As what a machine takes it is unknown, and so fits under no limit.
inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();
inline constexpr Usage kUnboundedUsage = {kUnbounded, kUnbounded, kUnbounded, kUnbounded};

}  // namespace provider
