#include "cache/shape_getter.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace cache {

ShapeGetter::ShapeGetter(Lister list, ocisdk::Processors processors, const base::Clock& clock)
    : list_(std::move(list)),
      processors_(std::move(processors)),
      listings_(clock, absl::Seconds(5)) {}

absl::StatusOr<ocisdk::MachineShape> ShapeGetter::Get(const ocisdk::CompartmentId& compartment,
                                                      const ocisdk::ShapeRequest& request,
                                                      const ocisdk::CallOptions& options) {
  for (const absl::Duration max_age : {kListLifetime, kMissLifetime}) {
    ASSIGN_OR_RETURN(const auto shapes, listings_.Get(compartment, max_age,
                                                      [&] { return list_(compartment, options); }));
    const auto found = std::ranges::find(*shapes, request.name, &ocisdk::Shape::name);
    if (found != shapes->end()) return ocisdk::ResolveShape(request, *found, processors_);
  }
  return absl::NotFoundError(
      absl::StrCat("ListShapes does not offer \"", base::Printable(request.name), "\" in ",
                   compartment.str(), "; check the tenancy's service limits for that shape"));
}

}  // namespace cache
