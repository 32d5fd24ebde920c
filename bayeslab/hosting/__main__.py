from bayeslab.hosting.cli import main

main()
