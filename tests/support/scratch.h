// A temporary folder, and keys and certificates made in it. Not thread-safe.
#pragma once

#include <string>

namespace testing_support {

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  std::string Path(const std::string& name) const { return folder_ + "/" + name; }
  // Returns the path.
  std::string Write(const std::string& name, const std::string& content) const;
  std::string Read(const std::string& name) const;
  // Runs a shell command in the folder and returns its output. Throws if it fails.
  std::string Shell(const std::string& command) const;
  // Writes NAME.key and NAME.crt for localhost, signed by CA, or by itself if that is empty.
  void MakeCertificate(const std::string& name, const std::string& ca = "") const;
  // The same, but it expired yesterday.
  void MakeExpiredCertificate(const std::string& name, const std::string& ca) const;

 private:
  std::string folder_;
};

}  // namespace testing_support
