#!/usr/bin/env python
from offerengine.__main__ import main

if __name__ == "__main__":
    main()
