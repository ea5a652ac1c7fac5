#include "provider/monitoring/logging.h"

#include <glog/logging.h>

#include <cstdio>

#include "ocisdk/base/status.h"

namespace provider {
namespace {

class OneLineSink final : public google::LogSink {
 public:
  void send(google::LogSeverity severity, const char* /*path*/, const char* file, int line,
            const google::LogMessageTime& time, const char* message, size_t length) override {
    const std::string text = ocisdk::Printable({message, length}, 4000);
    std::fputs((ToString(severity, file, line, time, text.data(), text.size()) + "\n").c_str(),
               stderr);
  }
};

}  // namespace

void SilenceLogging() {
  google::InitGoogleLogging("oci-autoscaler-provider");
  FLAGS_logtostderr = FLAGS_alsologtostderr = FLAGS_logtostdout = false;
  FLAGS_stderrthreshold = google::GLOG_FATAL;
  for (int severity = 0; severity < google::NUM_SEVERITIES; ++severity)
    google::SetLogDestination(severity, "");
}

void StartLogging(int verbosity) {
  SilenceLogging();
  FLAGS_v = verbosity;
  // Never destroyed, since gRPC's threads may log while the process exits.
  static auto* const sink = new OneLineSink;
  google::AddLogSink(sink);
}

}  // namespace provider
