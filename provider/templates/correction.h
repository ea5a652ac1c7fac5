// Corrects an inferred template by what was learnt from real Nodes. Pure functions.
#pragma once

#include <string>
#include <vector>

#include "provider/templates/draft.h"
#include "provider/templates/learnt.h"

namespace provider {

// Before the user's own settings are added. If those name a GPU stack, it decides the GPUs.
void CorrectInferences(const Learnt& learnt, bool gpus_declared, Draft& draft);
// After them: each resource keeps back as much as it did on the Nodes.
void CorrectAllocatable(const Learnt& learnt, Draft& draft);

// Last of all: nothing that a new Node's kubelet counts is more than that Node had.
void CorrectDeclarations(const Learnt& learnt, Draft& draft);

// One line for each thing in which the finished template is not as its Nodes are.
std::vector<std::string> DifferencesFrom(const Learnt& learnt, const NodeTemplate& node,
                                         const Labels& initial_labels,
                                         const std::vector<std::string>& startup_taints);

}  // namespace provider
