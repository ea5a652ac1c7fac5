#include <csignal>
#include <iostream>

#include "acceptance/copy_trial.h"
#include "acceptance/trial.h"
#include "provider/cli/flags.h"
#include "provider/cli/session.h"
#include "provider/monitoring/logging.h"

namespace {

constexpr char kUsage[] =
    R"(usage: scripts/acceptance POOL_OCID --launch-machines [the provider's credential flags]
       scripts/acceptance NODE_POOL_OCID --copy-pool [the provider's credential flags]

Finds out how OCI behaves, on an empty scratch pool that nothing else scales. It launches up to
three machines, two at a time, which you pay for, and terminates them. If you interrupt it, set the
pool's size to 0 yourself.

With --copy-pool it makes an empty copy of any node pool, as a family does, and deletes the copy.
)";

absl::Status TryPool(const std::string& pool, bool copy, std::vector<std::string> flags) {
  const auto environment = base::Environment::OfProcess();
  // As for that command, the pool replaces any others and no port is needed.
  flags.insert(flags.begin(), {"template", pool});
  ASSIGN_OR_RETURN(provider::CommandLine command, provider::ParseCommandLine(flags, environment));
  if (!command.output.empty()) return absl::InvalidArgumentError(kUsage);
  // The session's own fleet has nothing to watch.
  command.settings.pools.clear();
  ASSIGN_OR_RETURN(const auto session, provider::Session::Open(command.settings, environment, {}));
  if (copy) return acceptance::TryCopy(provider::PoolId(pool), *session, std::cout);
  const auto backend = session->cloud->Open(provider::PoolId(pool));
  return acceptance::Trial(*backend, session->clock, std::cout).Run();
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool copy = std::erase(arguments, "--copy-pool") > 0;
  if (copy == (std::erase(arguments, "--launch-machines") > 0) || arguments.empty() ||
      !provider::KindOf(provider::PoolId(arguments[0]))) {
    std::cerr << kUsage;
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  provider::SilenceLogging();
  const absl::Status status = TryPool(arguments[0], copy, {arguments.begin() + 1, arguments.end()});
  if (!status.ok()) std::cerr << "acceptance: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
