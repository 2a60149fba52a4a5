from deskhand.cli.main import main

main()
