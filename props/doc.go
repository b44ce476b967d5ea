// Package props judges rows against invariants, the rules that every correct run obeys, and against a scenario's
// expectations.
//
// A [Checker] takes the rows of any game, from a run, a recording or a log, and ends in a [Report]. The rules measure
// the level with plain geometry of their own, and share no code with the sweeps that they judge. A [Rule] adds one.
package props
