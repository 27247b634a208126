from citedesk.cli import main

main()
