#!/bin/sh
# Installs the development tools, then checks the viewer's types and lints it. Building retick needs none of this.
set -eu
cd "$(dirname "$0")"
npm ci --no-audit --no-fund
npx --no-install tsc
npx --no-install oxlint --deny-warnings ./*.js
