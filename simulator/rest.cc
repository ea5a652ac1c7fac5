#include "simulator/rest.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace sim {

std::string Request::Query(const std::string& name) const {
  return query.contains(name) ? query.at(name) : "";
}

std::string Request::RequiredQuery(const std::string& name) const {
  if (Query(name).empty()) throw Refusal(400, "MissingParameter", "Missing " + name);
  return Query(name);
}

void RequireDomain(const std::string& availability_domain) {
  for (const char* suffix : {"AD-1", "AD-2", "AD-3"}) {
    if (availability_domain.ends_with(suffix)) return;
  }
  throw Refusal(400, "InvalidParameter", "Invalid availabilityDomain");
}

// A page's token needs escaping, as real ones do.
constexpr std::string_view kPagePrefix = "AAAA+/=";
// OCI's tokens have been seen with 1,756 characters.
constexpr size_t kPageDigits = 1756 - kPagePrefix.size();

PageRange RequestedPage(const Tenancy& tenancy, const Request& request) {
  const std::string token = request.Query("page");
  size_t first = 0;
  size_t limit = tenancy.page_size;
  if ((!token.empty() && (!token.starts_with(kPagePrefix) ||
                          !absl::SimpleAtoi(token.substr(kPagePrefix.size()), &first))) ||
      (!request.Query("limit").empty() && !absl::SimpleAtoi(request.Query("limit"), &limit)) ||
      limit == 0) {
    throw Refusal(400, "InvalidParameter", "Invalid page or limit");
  }
  return {first, first + std::min(limit, tenancy.page_size)};
}

Reply Page(const Tenancy& tenancy, const Request& request, const Json& items) {
  const auto [first, end] = RequestedPage(tenancy, request);
  Reply reply{.body = Json::array()};
  for (size_t i = first; i < std::min(end, items.size()); ++i) reply.body.push_back(items[i]);
  if (end < items.size()) {
    reply.headers["opc-next-page"] = absl::StrCat(
        std::string(kPagePrefix), std::string(kPageDigits - std::to_string(end).size(), '0'), end);
  }
  return reply;
}

Json Timestamp(std::optional<absl::Time> time) {
  if (!time) return nullptr;
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", *time, absl::UTCTimeZone());
}

Json WithNulls(Json object, const std::vector<const char*>& keys) {
  for (const char* key : keys) object.emplace(key, nullptr);
  return object;
}

PoolResource& FindPool(Tenancy& tenancy, const Request& request, bool is_node_pool) {
  const auto found = tenancy.pools.find(request.ids.at(0));
  if (found == tenancy.pools.end() || found->second.is_node_pool != is_node_pool) {
    throw Refusal::NotFound();
  }
  found->second.pool->Advance(request.now);
  return found->second;
}

std::vector<PoolResource*> PoolsInCompartment(Tenancy& tenancy, const Request& request,
                                              bool is_node_pool) {
  const std::string compartment = request.RequiredQuery("compartmentId");
  std::vector<PoolResource*> pools;
  for (auto& [id, resource] : tenancy.pools) {
    if (resource.is_node_pool != is_node_pool || resource.fields["compartmentId"] != compartment) {
      continue;
    }
    resource.pool->Advance(request.now);
    pools.push_back(&resource);
  }
  return pools;
}

void CheckEtag(const Request& request, const PoolResource& resource) {
  if (!request.if_match.empty() && request.if_match != resource.pool->state().etag()) {
    throw Refusal(412, "NoEtagMatch", "The resource has been modified since it was read.");
  }
}

int RequestedSize(const Json& size) {
  if (!size.is_number_unsigned() || size > 100000) {
    throw Refusal(400, "InvalidParameter", "Invalid size");
  }
  return size;
}

std::vector<Route> WorkRequestRoutes(const std::string& base, bool is_node_pool,
                                     const char* (*operation_type)(const PoolResource&,
                                                                   const WorkRequest&)) {
  const auto render = [=](const PoolResource& resource, const WorkRequest& work) {
    const Json entity = {{"actionType", work.finished ? "UPDATED" : "IN_PROGRESS"},
                         {"entityType", is_node_pool ? "nodepool" : "instancepool"},
                         {"identifier", resource.fields["id"]},
                         {"entityUri", nullptr}};
    Json json = {{"id", work.id},
                 {"operationType", operation_type(resource, work)},
                 {"status", work.status},
                 {"compartmentId", resource.fields["compartmentId"]},
                 {"resources", Json::array({entity})},
                 {"timeAccepted", Timestamp(work.accepted)},
                 {"timeStarted", Timestamp(work.accepted)},
                 {"timeFinished", Timestamp(work.finished)}};
    if (!is_node_pool) json["percentComplete"] = work.finished ? 100.0 : 0.0;
    return json;
  };
  const auto find = [=](Tenancy& tenancy, const Request& request) {
    for (auto& [id, resource] : tenancy.pools) {
      for (const WorkRequest& work : resource.pool->Visible(request.now).work_requests) {
        if (work.id == request.ids[0] && resource.is_node_pool == is_node_pool) {
          return std::make_pair(&resource, work);
        }
      }
    }
    throw Refusal::NotFound();
  };
  const auto list = [=](Tenancy& tenancy, const Request& request) {
    const std::string wanted = request.Query("resourceId");
    Json items = Json::array();
    for (const PoolResource* resource : PoolsInCompartment(tenancy, request, is_node_pool)) {
      if (!wanted.empty() && resource->fields["id"] != wanted) continue;
      for (const WorkRequest& work : resource->pool->Visible(request.now).work_requests) {
        items.push_back(render(*resource, work));
        if (!is_node_pool) items.back().erase("resources");
      }
    }
    if (is_node_pool && request.Query("sortOrder") == "DESC")
      std::reverse(items.begin(), items.end());
    return Page(tenancy, request, items);
  };
  const auto get = [=](Tenancy& tenancy, const Request& request) {
    const auto [resource, work] = find(tenancy, request);
    return Reply{.body = render(*resource, work)};
  };
  const auto errors = [=](Tenancy& tenancy, const Request& request) {
    if (is_node_pool) request.RequiredQuery("compartmentId");
    const WorkRequest work = find(tenancy, request).second;
    Reply reply{.body = Json::array()};
    if (!work.error) return reply;
    const Error& error = *work.error;
    const std::string wrapped = absl::StrCat(
        "1 node(s) launch failure. Reason for failure on one of the nodes : Error returned by "
        "LaunchInstance operation in Compute service.(",
        error.status, ", ", error.code, ", false) ", error.message, " (opc-request-id: sim)\n");
    reply.body.push_back({{"code", error.code},
                          {"message", is_node_pool ? wrapped : error.message},
                          {"timestamp", Timestamp(work.error_time)}});
    return reply;
  };
  return {{"GET", base + "/workRequests", "ListWorkRequests", list},
          {"GET", base + "/workRequests/([^/]+)", "GetWorkRequest", get},
          {"GET", base + "/workRequests/([^/]+)/errors", "ListWorkRequestErrors", errors}};
}

}  // namespace sim
