// Sends glog's lines to standard error. Whatever a message holds, it is one line of printable
// text, so nothing from OCI or a Node can forge another. Call it once, before any thread starts.
#pragma once

namespace provider {

void StartLogging(int verbosity);
// For a command, whose output says it all.
void SilenceLogging();

}  // namespace provider
