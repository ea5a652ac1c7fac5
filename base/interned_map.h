// A constant map of strings whose entries other such maps share, for thousands that are much alike.
// It reads as a std::map does. Value type.
#pragma once

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "base/interner.h"

namespace base {

class InternedMap {
 public:
  using Plain = std::map<std::string, std::string>;
  using value_type = Plain::value_type;
  using Pool = Interner<value_type>;

  class const_iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using difference_type = std::ptrdiff_t;
    using value_type = InternedMap::value_type;

    const_iterator() = default;
    explicit const_iterator(const Boxed<value_type>* at) : at_(at) {}

    const value_type& operator*() const { return **at_; }
    const value_type* operator->() const { return at_->get(); }
    const_iterator& operator++() {
      ++at_;
      return *this;
    }
    const_iterator operator++(int) { return const_iterator(at_++); }
    bool operator==(const const_iterator&) const = default;

   private:
    const Boxed<value_type>* at_ = nullptr;
  };

  InternedMap() = default;
  InternedMap(const Plain& plain, Pool& pool) {
    entries_.reserve(plain.size());
    for (const value_type& entry : plain) entries_.push_back(pool.Intern(entry));
  }
  // These two share nothing.
  InternedMap(std::initializer_list<value_type> entries) : InternedMap(Plain(entries)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): it holds the same.
  InternedMap(const Plain& plain) {
    Pool own;
    *this = InternedMap(plain, own);
  }

  Plain ToPlain() const { return {begin(), end()}; }

  const_iterator begin() const { return const_iterator(entries_.data()); }
  const_iterator end() const { return const_iterator(entries_.data() + entries_.size()); }
  const_iterator find(absl::string_view key) const {
    const auto found = std::ranges::partition_point(
        entries_, [&](const auto& entry) { return absl::string_view(entry->first) < key; });
    return found != entries_.end() && (*found)->first == key ? const_iterator(&*found) : end();
  }
  bool contains(absl::string_view key) const { return find(key) != end(); }
  // Empty if the key is absent.
  const std::string& Get(absl::string_view key) const {
    static const std::string none;
    const const_iterator found = find(key);
    return found == end() ? none : found->second;
  }

 private:
  // By key.
  std::vector<Boxed<value_type>> entries_;
};

}  // namespace base
