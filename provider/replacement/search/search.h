// Finds the nodes that could be replaced, and checks the replacements that are under way. It takes
// a second in a large cluster, so no call of the autoscaler may wait for it. A pure function.
#pragma once

#include "provider/replacement/search/inputs.h"

namespace provider {

// Without `propose` it gives only the verdicts.
SearchResult Search(const SearchInputs& inputs, bool propose);

}  // namespace provider
