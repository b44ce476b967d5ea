// Package sim is the contract between a game and retick.
//
// A [Game] makes a [Node] for each machine in a match. Each tick a node takes a [Frame], packets and events, and gives
// packets and one [Row] for each entity that it knows. A [Scenario] describes a match, and a [Finding] is what retick
// has to say when one goes wrong. Most games need not write a Node: they describe their step function as a [Mover], and
// the netcode package supplies the server, prediction and proxies.
//
// Lengths are centimetres and angles degrees. Space is right-handed with Z up; yaw 0 faces +X and grows
// counter-clockwise. An instant is a [time.Duration] since the match began.
//
// Structs here gain fields in later releases, so write their literals with field names.
package sim
