# Any Debian 12 image, of any architecture.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
# The packages first, so that a change to the code does not install them again.
COPY scripts/common.sh scripts/
RUN bash -c 'source /source/scripts/common.sh && need_build_packages && need_packages ca-certificates'
COPY . .
RUN scripts/build oci-autoscaler-provider && scripts/image-root /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
USER 65532:65532
EXPOSE 8086 8087
ENTRYPOINT ["/usr/bin/oci-autoscaler-provider"]
