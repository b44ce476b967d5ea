#!/bin/sh
# Installs the engines, checks and builds their adapters, and tests them. It needs Go, Node.js 20, a C++ compiler,
# pkg-config and Bullet (on Debian, libbullet-dev).
set -eu
cd "$(dirname "$0")"

npm ci --ignore-scripts --silent
npm run --silent check

mkdir -p build
# Bullet's headers count as the system's, so that only the adapter must be free of warnings.
# shellcheck disable=SC2046 # the flags are meant to be split
${CXX:-g++} -std=c++17 -O1 -Wall -Wextra -Werror -o build/bullet adapters/bullet.cpp \
	$(pkg-config --cflags bullet | sed 's/-I/-isystem /g') $(pkg-config --libs bullet)

go test -count=1 ./...
