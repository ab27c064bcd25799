"""A CSV file or a sheet as tables to calculate with. What is guessed or left out gets a note."""

ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def is_table(name: str) -> bool:
    return name.lower().endswith(ENDINGS)
