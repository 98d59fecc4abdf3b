from overland.daemon.cli import main

main()
