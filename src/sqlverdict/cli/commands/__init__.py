"""One command a file. `cli.app.COMMANDS` lists them."""
