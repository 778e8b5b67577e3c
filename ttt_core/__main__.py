from ttt_lab.cli import main

raise SystemExit(main())
