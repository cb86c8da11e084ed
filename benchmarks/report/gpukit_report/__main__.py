import sys

from gpukit_report.cli import main

sys.exit(main())
