"""One module per subcommand of `patchreid`."""
