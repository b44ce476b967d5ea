// Package harness is retick's front door. It has three ways in, and all reach a verdict by the same code:
//
//   - [Open] gives a scenario, a recording or a log as a [Source], whose methods are the jobs: [Source.Judge],
//     [Source.Diff], [Source.Explain], [Source.Shrink], [Source.Bisect], [Source.Compare] and [Source.View]. They print
//     nothing and never exit. Their options and results are in the package [job].
//   - [Test] runs a folder of scenarios and recordings from go test, and [Check] and [Fuzz] generate matches there.
//   - [Main] gives a game a command line with every retick command.
//
// To judge a log that a game wrote in metres:
//
//	options := job.OpenOptions{Scenario: "level.toml"}
//	options.Log.Space.Unit = 100
//	log, err := harness.Open(ctx, reference.Game(), "server.csv", options)
//	if err != nil {
//		return err
//	}
//	defer log.Close()
//	verdict, err := log.Judge(ctx, job.JudgeOptions{})
//	if err != nil {
//		return err
//	}
//	for _, finding := range verdict.Findings {
//		fmt.Println(finding)
//	}
//
// The game gives the pawn's shape and limits, and plays scenarios. It is your own [sim.Game], a mover in another process
// (see the package harness/process), or the reference game in sim/reference.
package harness
