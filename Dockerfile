# An image for pipelines and for `dynctl watch`. It has a shell and git, which CI systems expect.
#
#   docker build --build-arg VERSION="$(git describe --tags --always)" -t dynctl .
#   docker run --rm -v "$PWD:/work" dynctl validate examples/quickstart

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS="$TARGETOS" GOARCH="$TARGETARCH" \
    go build -trimpath -ldflags "-s -w -X dynctl/internal/cli.version=$VERSION" -o /out/dynctl .

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git && adduser -D -u 65532 dynctl && install -d -o dynctl /work
COPY --from=build /out/dynctl /usr/local/bin/dynctl
USER 65532
WORKDIR /work
ENTRYPOINT ["dynctl"]
