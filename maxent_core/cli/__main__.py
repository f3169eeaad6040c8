from maxent_core.cli import main

main()
