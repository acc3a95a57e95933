from dtsite.cli import main

main()
