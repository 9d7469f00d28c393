"""`kdump dashboard`."""

from pathlib import Path

import click

from kdump_etl.cli.options import lake_option


@click.command("dashboard")
@click.option(
    "--edit",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    is_flag=False,
    flag_value="notebooks",
    default=None,
    metavar="[DIR]",
    help="Copy the notebooks to DIR (default ./notebooks) and open marimo's editor. No file is overwritten.",
)
@click.option(
    "--notebooks",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="Serve your notebooks in DIR. Each replaces the page of its name, or adds a page.",
)
@click.option("--port", type=click.IntRange(0, 65535), help="Port on 127.0.0.1.  [default: 2718, or a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@lake_option
def command(folder: Path | None, notebooks: Path | None, port: int | None, no_browser: bool, lake: str) -> None:
    """Explore the lake in a browser, from the verdict to the cause.

    \b
    Examples:
      kdump dashboard
      kdump dashboard --edit my-notebooks
      kdump dashboard --notebooks my-notebooks

    Only this machine can open the dashboard. Stop it with Ctrl-C. Each page is a marimo notebook that you can copy and
    change.
    """
    import webbrowser
    from threading import Thread

    from kdump_etl.derive.opening import open_session
    from kdump_etl.output.dashboard import server

    if folder and notebooks:
        raise click.UsageError("give --edit or --notebooks, not both: the editor and the dashboard are two servers")
    open_session(lake)  # A wrong path is told here, not in the browser.
    with server.listen(port) as listener:
        port = listener.getsockname()[1]
        if folder is None:
            address = f"http://{server.HOST}:{port}/"
            click.echo(f"The dashboard is at {address} (Ctrl-C stops it)")
            if not no_browser:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.serve(lake, listener, notebooks)
    server.copy_notebooks(folder)
    click.echo(
        f"Your notebooks are in {folder}. In the editor, open one and press the yellow run button (bottom right)."
        f"\n`kdump dashboard --notebooks {folder}` serves what you save.",
        err=True,
    )
    server.edit(lake, folder, port, browser=not no_browser)
