# Both base images are arguments, so that a mirror or a hardened image can take their place.
ARG BUILD_IMAGE=golang:1.27
ARG RUN_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/akin ./cmd/akin && mkdir -p /out/owned/data && mkdir -m 1777 /out/owned/tmp

FROM ${RUN_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/akin /akin
# A new volume on /data takes its owner from the image.
COPY --from=build --chown=65532:65532 /out/owned/ /
USER 65532:65532
EXPOSE 7070 7071
ENTRYPOINT ["/akin"]
CMD ["serve", "--data", "/data/akin", "--listen", ":7070", "--http", ":7071"]
