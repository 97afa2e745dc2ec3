# The Airbyte source. docs/airbyte.md says how to build and add it.

ARG GO_IMAGE=golang:1.26-alpine
# Airbyte starts a connector with a script that needs sh, sleep and mv.
ARG BASE_IMAGE=alpine:3.22

# Every RUN is on the builder's own architecture, so no target needs emulation.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH \
    go build -trimpath -ldflags='-s -w' -o /source-workday-raas ./cmd/tap-workday-raas

FROM --platform=$BUILDPLATFORM $BASE_IMAGE AS account
RUN echo 'airbyte:x:1000:1000::/airbyte:/bin/sh' >> /etc/passwd && \
    echo 'airbyte:x:1000:' >> /etc/group && \
    mkdir /airbyte

FROM $BASE_IMAGE
COPY --from=account /etc/passwd /etc/group /etc/
COPY --from=account --chown=1000:1000 /airbyte /airbyte
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source-workday-raas /usr/local/bin/
# By number, since Kubernetes cannot tell that a name is not root.
USER 1000:1000
WORKDIR /airbyte
# The platform runs the variable, and docker run the entry point.
ENV AIRBYTE_ENTRYPOINT=/usr/local/bin/source-workday-raas
ENTRYPOINT ["/usr/local/bin/source-workday-raas"]
