// Package released holds today's code against the latest release, which its tests build from the repository's history.
// The long tests check that what users wrote and stored still works, and the benchmarks give ratios within one run.
package released
