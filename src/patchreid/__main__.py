from patchreid.cli import main

main()
