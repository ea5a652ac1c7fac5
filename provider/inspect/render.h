// Text for a terminal. Pure functions.
#pragma once

#include <string>
#include <vector>

#include "ocisdk/base/json_text.h"

namespace provider {

using Row = std::vector<std::string>;

// In aligned columns. Each cell is made printable.
std::string Table(const std::vector<Row>& rows);

// The same document in block style, with every string quoted.
std::string AsYaml(const ocisdk::JsonText& json);

}  // namespace provider
