from fofgraph.cli import main

main()
