#include <CLI/CLI.hpp>
#include <iostream>

#include "simulator/front_door.h"

int main(int argc, char** argv) {
  try {
    CLI::App app("A local stand-in for the parts of OCI that oci-autoscaler-provider uses.");
    std::string tenancy;
    std::string credentials;
    int port = 0;
    app.add_option("--tenancy", tenancy, "YAML file of shapes and pools")
        ->required()
        ->check(CLI::ExistingFile);
    app.add_option("--credentials", credentials, "Folder for a new key and its OCI config file")
        ->required();
    app.add_option("--port", port, "Port on 127.0.0.1 (default: any free one)");
    std::string pod_host;
    app.add_option("--workload-identity-host", pod_host, "Loopback address for workload identity");
    CLI11_PARSE(app, argc, argv);

    sim::FrontDoor door(tenancy, credentials);
    port = door.Bind(port);
    if (!pod_host.empty()) door.ServePods(pod_host);
    std::cout << "listening on http://127.0.0.1:" << port << '\n' << std::flush;
    door.Serve();
  } catch (const std::exception& error) {
    std::cerr << "oci-sim: " << error.what() << '\n';
  }
  return 1;
}
