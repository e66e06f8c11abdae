import sys

from paddle_sac.cli import main

if __name__ == "__main__":
    sys.exit(main())
