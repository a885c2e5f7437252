"""Starts a Python indexer, host or server: python -I -B main.py ROLE [TOOLS_FOLDER].

The roles `needs` and `imports` take a FILE as well, print the packages or the helpers that it imports, and exit.
"""

import os
import sys

if __name__ == "__main__":
    # -B is there for multiprocessing to pass on. In this process, only users' own files go without bytecode.
    sys.dont_write_bytecode = False
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

    from mcp_runtime.channel import Channel
    from mcp_runtime.loading import Loader

    if sys.argv[1] == "needs":
        from mcp_runtime.needs import print_needs

        print_needs(sys.argv[3], Loader(sys.argv[2:3]))
        sys.exit()

    if sys.argv[1] == "imports":
        import json

        from mcp_runtime.import_graph import ImportGraph

        print(json.dumps(list(ImportGraph(sys.argv[-1], Loader(sys.argv[2:-1])).sources)[1:]))
        sys.exit()

    role, loader = sys.argv[1], Loader(sys.argv[2:])
    # A tool file that parses its arguments must not find ours.
    del sys.argv[1:]
    if role == "indexer":
        from mcp_runtime.indexer import Indexer

        Indexer(Channel(), loader).run()
    elif role == "server":
        from mcp_runtime.server import Server

        Server(loader).run()
    else:
        from mcp_runtime.host import Host

        Host(Channel(), loader).run()
elif __name__ == "__mp_main__":
    # A process that multiprocessing has spawned must read the tool file as its parent did.
    from mcp_runtime.loading import Loader

    Loader([])
