from onbar.cli.app import main

main()
