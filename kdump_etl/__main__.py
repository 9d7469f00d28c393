"""`python -m kdump_etl` is `kdump`."""

from kdump_etl.cli import main

if __name__ == "__main__":
    main()
