from constlint.cli.main import main

main(prog_name="constlint")
