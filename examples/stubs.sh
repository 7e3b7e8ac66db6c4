#!/bin/sh
# Generates gRPC code from proto/. Usage: stubs.sh python|ruby FOLDER [more options for protoc]
set -eu
language=$1 out=$2
shift 2
proto=$(dirname "$0")/../proto

mkdir -p "$out"
protoc -I "$proto" "--${language}_out=$out" --grpc_out="$out" \
  --plugin=protoc-gen-grpc="$(command -v "grpc_${language}_plugin")" "$@" "$proto"/akin/*/v1/*.proto
