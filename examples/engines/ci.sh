#!/bin/sh
# Installs the engines, checks and builds their adapters, and runs the tests. It needs Go, Node.js 20 and g++, and on
# Debian installs the C++ libraries if they are missing.
set -eu
cd "$(dirname "$0")"

if ! pkg-config --exists bullet nlohmann_json 2>/dev/null; then
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get update -q
	$sudo apt-get install -q -y --no-install-recommends pkg-config libbullet-dev nlohmann-json3-dev
fi

# Bullet's headers count as the system's, so that only the adapter must be free of warnings.
mkdir -p build
# shellcheck disable=SC2046 # the flags are meant to be split
${CXX:-g++} -std=c++17 -O1 -Wall -Wextra -Werror -o build/bullet adapters/bullet.cpp \
	$(pkg-config --cflags bullet nlohmann_json | sed 's/-I/-isystem /g') $(pkg-config --libs bullet)

npm ci --ignore-scripts
npm run --silent check

go vet ./...
go test -count=1 ./...
