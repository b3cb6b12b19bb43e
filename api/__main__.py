from surrolab.cli import main

raise SystemExit(main())
