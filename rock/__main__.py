import sys

from rock._cli import main

sys.exit(main())
