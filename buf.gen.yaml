version: v2
clean: true
managed:
  enabled: true
  override:
    - file_option: go_package_prefix
      value: github.com/akin/akin/gen
plugins:
  # From go.mod rather than tools.mod, so that the generator matches the runtime.
  - local: [go, run, google.golang.org/protobuf/cmd/protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools.mod, protoc-gen-go-grpc]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, -modfile=tools.mod, protoc-gen-grpc-gateway]
    out: gen
    opt: [paths=source_relative, generate_unbound_methods=true]
  - local: [go, tool, -modfile=tools.mod, protoc-gen-openapiv2]
    out: gen
    opt: [generate_unbound_methods=true]
