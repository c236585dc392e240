from shadowcheck.cli import main

main()
