#include "tests/support/scratch.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "absl/time/clock.h"

namespace testing_support {

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "oci-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::Write(const std::string& name, const std::string& content) const {
  std::ofstream(Path(name), std::ios::binary) << content;
  return Path(name);
}

std::string Scratch::Read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(Path(name), std::ios::binary).rdbuf();
  return content.str();
}

std::string Scratch::Shell(const std::string& command) const {
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are the tests' own.
  FILE* shell = popen(("cd '" + folder_ + "' && (" + command + ") >.out 2>.err").c_str(), "r");
  if (shell == nullptr || pclose(shell) != 0)
    throw std::runtime_error(command + ": " + Read(".err"));
  return Read(".out");
}

void Scratch::MakeCertificate(const std::string& name, const std::string& ca) const {
  Shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=" +
        name + " -addext subjectAltName=DNS:localhost,DNS:127.1 -keyout " + name + ".key -out " +
        name + ".crt" + (ca.empty() ? "" : " -CA " + ca + ".crt -CAkey " + ca + ".key"));
}

void Scratch::MakeExpiredCertificate(const std::string& name, const std::string& ca) const {
  MakeCertificate(name);
  // Newer releases of `openssl x509` refuse a negative lifetime, and older ones take no dates.
  Write(
      "ca.cnf",
      "[ca]\ndefault_ca = own\n[own]\ndatabase = index\nserial = serial\nnew_certs_dir = .\n"
      "default_md = sha256\npolicy = any\ncopy_extensions = copy\n[any]\ncommonName = supplied\n");
  Write("index", "");
  const auto days_ago = [](int days) {
    return absl::FormatTime("%Y%m%d%H%M%SZ", absl::Now() - absl::Hours(24 * days),
                            absl::UTCTimeZone());
  };
  Shell("openssl req -new -subj /CN=" + name +
        " -addext subjectAltName=DNS:localhost,DNS:127.1 -key " + name +
        ".key -out request"
        " && openssl ca -batch -notext -rand_serial -config ca.cnf -in request -out " +
        name + ".crt -cert " + ca + ".crt -keyfile " + ca + ".key -startdate " + days_ago(2) +
        " -enddate " + days_ago(1));
}

}  // namespace testing_support
