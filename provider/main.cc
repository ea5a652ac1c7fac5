#include <iostream>

#include "provider/cli/flags.h"
#include "provider/cli/serve.h"

int main(int argc, char** argv) {
  const auto environment = ocisdk::Environment::OfProcess();
  const absl::StatusOr<provider::CommandLine> command =
      provider::ParseCommandLine({argv + 1, argv + argc}, environment);
  if (command.ok() && !command->output.empty()) {
    std::cout << command->output;
    return 0;
  }
  const absl::Status status =
      command.ok() ? provider::Serve(command->sources, command->settings) : command.status();
  if (status.ok()) return 0;
  std::cerr << "oci-autoscaler-provider: " << status.message() << '\n';
  return command.ok() ? 1 : 2;
}
