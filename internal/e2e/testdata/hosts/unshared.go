// %% unshared
fmt.Println(sc.Range(0, 2).Checkpoint())
ask("mount", "the folder")
