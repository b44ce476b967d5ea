// Package sdk holds the SDKs for movers in C and C++, C#, GDScript and JavaScript, which the command init writes out.
//
// Each folder has the SDK, in one file named retick; a small game, named walker; and the glue between the two, named
// mover. docs/guides/sdks.md is the guide.
package sdk

import "embed"

// Files has a folder for each language: c, csharp, gdscript and js.
//
//go:embed c csharp gdscript js
var Files embed.FS
