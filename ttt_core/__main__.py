from ttt_core.cli import main

raise SystemExit(main())
