// Strict reading of the user's YAML, which yaml-cpp alone reads too kindly.
//
// Like base::Json, an accessor that meets a mistake returns an empty value and records the first
// one, with file and line, for status() to report. Not thread-safe.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/json_text.h"

namespace YAML {
class Node;
}

namespace provider {

// YAML::LoadAll, which by itself never returns from a stray comma. Throws YAML::Exception.
std::vector<YAML::Node> LoadDocuments(const std::string& text);

// What to say of a key that is not among `known`: the likely one, or else all of them.
std::string UnknownKey(const std::string& key, const std::vector<std::string>& known);

class Yaml {
 public:
  static absl::StatusOr<Yaml> Parse(const std::string& text, const std::string& file);
  static absl::StatusOr<Yaml> Load(const std::string& path);
  // Each document that is not empty. They share one status.
  static absl::StatusOr<std::vector<Yaml>> ParseAll(const std::string& text,
                                                    const std::string& file);

  bool present() const;
  bool is_map() const;
  bool is_list() const;
  Yaml operator[](const std::string& key) const;
  // With those that `<<` merges in. A duplicate key is a mistake.
  std::map<std::string, Yaml> Members() const;
  // So is, here, any key but these.
  const Yaml& Only(const std::vector<std::string>& keys) const;
  std::vector<Yaml> Items() const;
  // The maps, at any depth, in which that key holds a list of maps.
  std::vector<Yaml> WithListNamed(const std::string& key) const;
  // From the top of its document, such as "spec.template".
  const std::string& path() const { return path_; }

  std::string String() const;
  // Without the blanks around it.
  std::string Word() const;
  std::map<std::string, std::string> StringMap() const;
  std::optional<bool> Bool() const;
  // From 0 to 10^9.
  std::optional<double> Number() const;
  std::optional<int> Count() const;
  // The whole value, with numbers and switches where they are unquoted.
  base::JsonText ToJson() const;

  // Records a failed status as a mistake at this place.
  void Check(const absl::Status& status) const;
  template <typename T>
  T Check(absl::StatusOr<T> result) const {
    Check(result.status());
    return std::move(result).value_or(T());
  }
  void Require(bool holds, const std::string& complaint) const;
  absl::Status status() const;

 private:
  struct Document;
  Yaml(std::shared_ptr<Document> document, const YAML::Node& node, std::string path, int line);
  bool Holds(bool right, const char* expected) const;

  std::shared_ptr<Document> document_;
  std::shared_ptr<const YAML::Node> node_;
  std::string path_;
  int line_;
};

// The Kubernetes objects of a manifest: its documents, or the items of those that are lists.
absl::StatusOr<std::vector<Yaml>> ParseObjects(const std::string& text, const std::string& file);

}  // namespace provider
