from antlion.cli import options
from antlion.cli.console import say, working
from antlion.files import check_output


def predict(
    model: options.ModelPath,
    data: options.Data,
    output: options.TableOutput,
) -> None:
    """Write a prediction and an attack score for every row, in order."""
    with working():
        from antlion.methods.model_file import load_detector
        from antlion.tables.opening import table_files
        from antlion.tables.writer import write_table

        check_output(output, [model, *(file for path in data for file in table_files(path))])
        rows = write_table(load_detector(model).stream(data), output)
    say(f"Wrote {rows:,} rows to {output}.")
