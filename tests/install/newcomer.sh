#!/usr/bin/env bash
# The README's commands, then an install. Runs inside scripts/test-install's root.
set -eux
git clone --quiet file:///home/user/project.git /home/user/project
cd /home/user/project
scripts/demo
scripts/test
scripts/package
sudo cmake --install build
sudo cp build/bin/oci-sim build/bin/play-autoscaler demo/tenancy.yaml build/*.deb /opt
cd /
rm -rf /home/user/project
bash /opt/main-job.sh
